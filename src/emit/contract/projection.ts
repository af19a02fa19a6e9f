import type { Entity, SpecField, SpecFields } from "../../model/model.js";
import { fieldOf } from "../../model/paths.js";
import { isBinary } from "../../runtime/values/field.js";
import { textOf } from "../../runtime/values/json.js";
import { parsePath } from "../../runtime/values/path-parser.js";
import { linkedPaths } from "../links.js";
import type { SourceFile } from "../source-file.js";
import { literal } from "../text.js";
import type { SampleReader } from "./oracle.js";
import type { Sample } from "./samples.js";

export interface Projection {
  /** The entity as the caller sees it. A field that their role hides is `hidden`. */
  readonly entity: Entity;
  readonly reader: SampleReader;
  readonly samples: readonly Sample[];
  /** The paths that the tool names. Bytes among them are shown in full. */
  readonly returns: readonly string[] | undefined;
  readonly isQuery?: boolean;
}

/**
 * Returns code for a function that reduces a record to what a result shows, or undefined if the
 * result shows all of it. `pathsCode` is a variable that already holds the paths.
 */
export function projectionCode(
  file: SourceFile,
  { entity, reader, samples, returns, isQuery }: Projection,
  paths: readonly string[] | undefined,
  pathsCode?: string,
): string | undefined {
  const { fields } = entity.table;
  const unhidden = Object.keys(fields).filter((it) => !fields[it]?.hidden);
  const visible = paths ?? unhidden;
  // A test that names only the hidden fields does not change when the entity gains a field.
  const isWhole =
    visible.length === unhidden.length && unhidden.every((it) => visible.includes(it));
  const { hidden, sized, pictures } = masksOf(
    isWhole
      ? fields
      : Object.fromEntries(visible.map((path) => [path, fieldOf(entity.table, path)])),
  );
  const cut = [...sized.filter((path) => !returns?.includes(path)), ...(isQuery ? pictures : [])];
  const linked = linkedPaths(entity, visible).map((path) => {
    const by = parsePath(entity.table, path).first.name;
    const values = samples.flatMap((it) =>
      it.values[by] === undefined ? [] : [[textOf(it.values[by]), reader.valueAt(it.values, path)]],
    );
    return [path, { by, values: Object.fromEntries(values) }];
  });
  const masks = {
    ...(linked.length > 0 && { linked: Object.fromEntries(linked) }),
    ...(hidden.length > 0 && { hidden }),
    ...(cut.length > 0 && { sized: cut }),
    ...(pictures.length > 0 && !isQuery && { pictures }),
  };
  const given = Object.keys(masks).length > 0 ? [literal(masks)] : [];
  if (isWhole)
    return given.length > 0
      ? `${file.runtime("fullProjection", "testing")}(${literal(masks)})`
      : undefined;
  const all = [pathsCode ?? literal(visible), ...given];
  return `${file.runtime("projection", "testing")}(${all.join(", ")})`;
}

function masksOf(fields: SpecFields): Record<"hidden" | "sized" | "pictures", string[]> {
  const pathsWhere = (level: SpecFields, test: (field: SpecField) => boolean): string[] =>
    Object.entries(level).flatMap(([name, field]) => {
      if (test(field)) return [name];
      return pathsWhere(field.hidden ? {} : (field.fields ?? {}), test).map(
        (it) => `${name}.${it}`,
      );
    });
  return {
    hidden: pathsWhere(fields, ({ hidden }) => hidden === true),
    sized: pathsWhere(fields, (it) => !it.hidden && isBinary(it) && it.type !== "image"),
    pictures: pathsWhere(fields, (it) => !it.hidden && it.type === "image"),
  };
}
