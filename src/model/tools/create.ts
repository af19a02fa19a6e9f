import { code } from "../../diagnostics/diagnostic.js";
import { isRequired } from "../../runtime/values/field.js";
import { argumentName } from "../../runtime/values/table.js";
import type { SpecFields } from "../model.js";
import { type FieldCheck, fieldOf } from "../paths.js";
import { isSettable, writableField } from "./arguments.js";
import { listedFields, ownName, resolveAssignments, resolveInputFields } from "./assignments.js";
import { childArgument, childContexts, pathsWithChildren } from "./children.js";
import { reportUnusedInputs } from "./expression.js";
import type { Assignment, CreateTool, EntityResolveContext } from "./tool.js";
import {
  type EntityKindDefinition,
  noLookup,
  noQuery,
  noUserCode,
  recordResult,
} from "./traits.js";

export const createKind: EntityKindDefinition<CreateTool> = {
  options: ["fields", "set", "input", "with", "returns", "format", "many", "idempotent"],
  actions: ["create"],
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
    children: tool.children,
    pathChoices: [],
  }),
};

function resolveCreate(context: EntityResolveContext): CreateTool {
  const own = resolveRecord(context);
  const children = childContexts(context).map(({ name, by, context: inner }) => ({
    name,
    by,
    tool: resolveRecord(inner, by),
  }));
  const all = [own, ...children.map(({ tool }) => tool)].flatMap(({ set }) => set);
  if (all.length === Object.keys(context.spec.set ?? {}).length) reportUnusedInputs(context, all);
  return {
    ...own,
    children,
    returns: own.returns ?? (context.spec.with ? pathsWithChildren(context, children) : undefined),
    arguments: [...own.arguments, ...children.map(childArgument), ...context.inputs],
  };
}

/** Resolves how one record is made. In a child, `by` is the reference to its parent. */
function resolveRecord(context: EntityResolveContext, by?: string): CreateTool {
  const { common } = context;
  const { table } = common.entity;
  const rejectParent: FieldCheck = (_, name) =>
    name === by ? "refers to the new record, so the server fills it in" : undefined;
  const set = resolveAssignments(context, rejectParent);
  const names = resolveInputFields(context, rejectParent);
  const inputFields = names.map((path) => ({
    name: argumentName(table, path),
    path,
    field: writableField(fieldOf(table, path)),
  }));
  reportMissingValues(context, names, set, by === undefined ? [] : [by]);
  return { ...common, kind: "create", inputFields, set, children: [], arguments: inputFields };
}

/** Reports the required fields that are neither among `names`, nor `set`, nor `supplied` in another way. */
export function reportMissingValues(
  context: EntityResolveContext,
  names: readonly string[],
  set: readonly Assignment[],
  supplied: readonly string[],
): void {
  const { common, spec, problems, prefix = "" } = context;
  const { table } = common.entity;
  // If `fields` or `set` has a misspelling, that is the likely cause of a missing value, and it is
  // already reported.
  const isComplete =
    names.length === (listedFields(context) ?? names).length &&
    set.length === Object.keys(spec.set ?? {}).filter((it) => ownName(context, it)).length;
  for (const [name, field] of isComplete ? Object.entries(table.fields) : []) {
    if (supplied.includes(name) || set.some((it) => it.name === name)) continue;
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
        `${code(common.name)} has no value for the required field ${code(prefix + path)}`,
        `${remedy} it a \`default\`, or make it optional`,
      );
    }
  }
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
