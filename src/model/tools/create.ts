import { code } from "../../diagnostics/diagnostic.js";
import { isRequired } from "../../runtime/values/field.js";
import { argumentName } from "../../runtime/values/table.js";
import type { SpecFields } from "../model.js";
import { fieldOf } from "../paths.js";
import { isSettable, writableField } from "./arguments.js";
import { resolveAssignments, resolveInputFields } from "./assignments.js";
import type { CreateTool, EntityResolveContext } from "./tool.js";
import {
  type EntityKindDefinition,
  noLookup,
  noQuery,
  noUserCode,
  recordResult,
} from "./traits.js";

export const createKind: EntityKindDefinition<CreateTool> = {
  options: ["fields", "set", "returns", "format"],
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
    inputFields: tool.inputFields,
    set: tool.set,
    clearedFields: [],
    pathChoices: [],
  }),
};

function resolveCreate(context: EntityResolveContext): CreateTool {
  const { common, spec, problems } = context;
  const { table } = common.entity;
  const set = resolveAssignments(context);
  const names = resolveInputFields(context);
  const inputFields = names.map((path) => ({
    name: argumentName(table, path),
    path,
    field: writableField(fieldOf(table, path)),
  }));

  // If `fields` or `set` has a misspelling, that is the likely cause of a missing value, and it is
  // already reported.
  const isComplete =
    names.length === (spec.fields ?? names).length &&
    set.length === Object.keys(spec.set ?? {}).length;
  for (const [name, field] of isComplete ? Object.entries(table.fields) : []) {
    if (set.some((it) => it.name === name)) continue;
    const missing = names.includes(name)
      ? unsettableParts(field.fields ?? {}, name)
      : isRequired(field)
        ? [name]
        : [];
    for (const path of missing) {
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
  return { ...common, kind: "create", inputFields, set, arguments: inputFields };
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
