import { code } from "../../diagnostics/diagnostic.js";
import { isRequired } from "../../runtime/values/field.js";
import { argumentName } from "../../runtime/values/table.js";
import type { SpecFields } from "../model.js";
import { fieldOf } from "../paths.js";
import { isSettable, writable } from "./arguments.js";
import { resolveAssignments, resolveGiven } from "./assignments.js";
import type { CreateTool, Resolving } from "./tool.js";
import {
  type EntityKindDefinition,
  noLookup,
  noQuery,
  noUserCode,
  recordResult,
} from "./traits.js";

export const createKind: EntityKindDefinition<CreateTool> = {
  options: ["fields", "set", "returns"],
  action: "create",
  worksOn: "one",
  isInCrud: () => true,
  resolve: resolveCreate,
  traits: (tool) => ({
    ...noUserCode,
    ...noLookup,
    ...noQuery,
    ...recordResult(tool),
    writes: true,
    given: tool.given,
    set: tool.set,
    emptied: [],
    pathChoices: [],
  }),
};

function resolveCreate(resolving: Resolving): CreateTool {
  const { common, spec, problems } = resolving;
  const { table } = common.entity;
  const set = resolveAssignments(resolving);
  const names = resolveGiven(resolving);
  const given = names.map((path) => ({
    name: argumentName(table, path),
    path,
    field: writable(fieldOf(table.fields, path)),
  }));

  // A misspelling in `fields` or `set` is the likelier cause of a gap, and is reported already.
  const isSound =
    names.length === (spec.fields ?? names).length &&
    set.length === Object.keys(spec.set ?? {}).length;
  for (const [name, field] of isSound ? Object.entries(table.fields) : []) {
    if (set.some((it) => it.name === name)) continue;
    const gaps = names.includes(name)
      ? unsettableParts(field.fields ?? {}, name)
      : isRequired(field)
        ? [name]
        : [];
    for (const path of gaps) {
      const place = spec.fields ? common.place.at("fields") : field.place.key;
      const remedy =
        isSettable(field) && path === name ? "add it to `fields` or `set`, or give" : "give";
      problems.report(
        "invalid-tool",
        place,
        `${code(common.name)} has no value for the required field ${code(path)}`,
        `${remedy} it a \`default\`, or make it optional`,
      );
    }
  }
  return { ...common, kind: "create", given, set, arguments: given };
}

function unsettableParts(parts: SpecFields, outer: string): string[] {
  return Object.entries(parts).flatMap(([name, part]) => {
    const path = `${outer}.${name}`;
    return isSettable(part)
      ? unsettableParts(part.fields ?? {}, path)
      : isRequired(part)
        ? [path]
        : [];
  });
}
