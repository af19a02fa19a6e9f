import { code } from "../diagnostics/diagnostic.js";
import { followRelations } from "../runtime/values/path-parser.js";
import type { Place } from "../spec/place.js";
import type { Problems } from "../spec/problems.js";
import type { Selection } from "../spec/relation-schema.js";
import { maxRelationDepth } from "./limits.js";
import type { Entity, EntityTable } from "./model.js";
import { allowRelations, fieldOf, lookUp, rejectHidden, resolvePath } from "./paths.js";

// A `returns` or a `summary` becomes a flat list of paths: `{ lines: [quantity] }` is `lines.quantity`.

/** Returns the valid paths, and reports the others. A relation may still stand alone among them. */
export function selectedPaths(
  table: EntityTable,
  selection: Selection,
  place: Place,
  problems: Problems,
): string[] {
  const seen = new Set<string>();
  const rejectRepeated = (_: unknown, path: string) =>
    seen.has(path) ? "is listed twice" : undefined;
  (function visit(items: Selection, list: Place, prefix: string) {
    for (const [index, item] of items.entries()) {
      const here = list.at(index);
      if (typeof item === "string") {
        const checks = [allowRelations, rejectRepeated, rejectHidden];
        if (resolvePath(table, prefix + item, here, problems, ...checks)) seen.add(prefix + item);
        continue;
      }
      for (const [name, inner] of Object.entries(item)) {
        const known = namesWithParts(table, prefix);
        if (known.includes(name) || name.includes("."))
          visit(inner, here.at(name), `${prefix}${name}.`);
        else if (!problems.isBroken(name) && known.length === 0)
          problems.report(
            "unknown-name",
            here.at(name).key,
            `${code(name)} is not a relation`,
            "declare it under the entity's `relations`",
          );
        else problems.reportUnknown(here.at(name).key, "relation", name, known);
      }
    }
  })(selection, place, "");
  return [...seen];
}

/** Returns the relations, references and objects that can follow a prefix. */
function namesWithParts(start: EntityTable, prefix: string): string[] {
  const { table, localPath } = followRelations(start, `${prefix}_`);
  const fields =
    localPath === "_" ? table.fields : (lookUp(start, prefix.slice(0, -1))?.fields ?? {});
  return [
    ...Object.keys((localPath === "_" && table.relations) || {}),
    ...Object.entries(fields).flatMap(
      ([name, field]) => field.ref?.as ?? (field.fields ? name : []),
    ),
  ];
}

/**
 * Replaces each relation that stands alone by its children's summary. The relations in that summary
 * are left out where they would repeat, or nest too deeply.
 */
export function withChildSummaries(
  table: EntityTable,
  paths: readonly string[],
  summaryOf: (table: EntityTable) => readonly string[],
): string[] {
  const expand = (path: string): string[] => {
    const { isRelation, hidden, toMany = [] } = fieldOf(table, path);
    if (!isRelation || hidden) return hidden ? [] : [path];
    return summaryOf(followRelations(table, `${path}._`).table)
      .map((inner) => `${path}.${inner}`)
      .filter((it) => {
        const relations = fieldOf(table, it).toMany ?? [];
        const added = relations.slice(toMany.length);
        return (
          relations.length <= maxRelationDepth &&
          added.every((relation) => relations.indexOf(relation) === relations.lastIndexOf(relation))
        );
      })
      .flatMap(expand);
  };
  return [...new Set(paths.flatMap(expand))];
}

export function resolveReturns(
  { table }: Entity,
  selection: Selection,
  place: Place,
  { entities, problems }: { readonly entities: readonly Entity[]; readonly problems: Problems },
): string[] {
  return withChildSummaries(
    table,
    selectedPaths(table, selection, place, problems),
    (child) => entities.find((it) => it.table === child)?.summary ?? [],
  );
}
