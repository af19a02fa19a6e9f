import { code } from "../../diagnostics/diagnostic.js";
import { mapFields } from "../../runtime/values/field.js";
import type { Entity, SpecField } from "../model.js";
import { fieldOf, type FieldCheck, resolvePaths } from "../paths.js";
import {
  isSettable,
  keyArguments,
  avoidBuiltInName,
  versionArgument,
  writableField,
} from "./arguments.js";
import { resolveAssignments, resolveInputFields } from "./assignments.js";
import { reportUnusedInputs } from "./expression.js";
import type { Argument, EntityResolveContext, UpdateTool } from "./tool.js";
import { type EntityKindDefinition, noQuery, noUserCode, recordResult } from "./traits.js";

function rejectKeyOf({ table }: Entity): FieldCheck {
  return (_, name) =>
    table.key.includes(name) ? "is part of the key, which never changes" : undefined;
}

function hasFixedParts({ fields = {} }: SpecField): boolean {
  return Object.values(fields).some((part) => !isSettable(part) || hasFixedParts(part));
}

/** An update replaces a whole list, which would erase the parts that callers cannot send back. */
export const rejectListWithFixedParts: FieldCheck = (field) =>
  holdsListWithFixedParts(field)
    ? "holds a list with hidden or read-only parts, which an update would erase"
    : undefined;

function holdsListWithFixedParts(field: SpecField): boolean {
  return field.list
    ? hasFixedParts(field)
    : Object.values(field.fields ?? {})
        .filter(isSettable)
        .some(holdsListWithFixedParts);
}

function hasChangeableFields(entity: Entity): boolean {
  return Object.entries(entity.table.fields).some(
    ([name, field]) =>
      isSettable(field) &&
      !rejectKeyOf(entity)(field, name) &&
      !rejectListWithFixedParts(field, name),
  );
}

export const updateKind: EntityKindDefinition<UpdateTool> = {
  options: [
    "fields",
    "required",
    "set",
    "input",
    "where",
    "returns",
    "format",
    "many",
    "idempotent",
  ],
  actions: ["update"],
  worksOn: "one",
  isInCrud: hasChangeableFields,
  resolve: resolveUpdate,
  traits: (tool) => ({
    ...noUserCode,
    ...noQuery,
    ...recordResult(tool),
    key: tool.key,
    version: tool.version,
    writes: true,
    inputFields: tool.inputFields,
    set: tool.set,
    clearedFields: tool.clearedFields,
    children: [],
    pathChoices: [{ argument: "clear", paths: tool.clearable, use: "write" }],
  }),
};

function resolveUpdate(context: EntityResolveContext): UpdateTool | undefined {
  const { common, spec, problems } = context;
  const { entity, place } = common;
  const { fields } = entity.table;
  const assignments = resolveAssignments(context, rejectKeyOf(entity));
  const clearedFields = assignments
    .filter((it) => "value" in it && it.value === null && fields[it.name]?.optional)
    .map(({ name }) => name);
  const set = assignments.filter(({ name }) => !clearedFields.includes(name));
  const names =
    spec.set && !spec.fields
      ? []
      : resolveInputFields(context, rejectKeyOf(entity), rejectListWithFixedParts);
  if (names.length + assignments.length === 0) {
    if (spec.fields?.length || Object.keys(spec.set ?? {}).length > 0) return undefined;
    return problems.report(
      "invalid-tool",
      place.key,
      `${code(common.name)} has nothing to change`,
      "an update needs a field outside the key in `fields` or `set`",
    );
  }
  if (assignments.length === Object.keys(spec.set ?? {}).length) reportUnusedInputs(context, set);
  const { inputFields, clearable, clear } = changeArguments(context, names);
  const key = keyArguments(entity).map((it) => ({
    ...it,
    name: avoidBuiltInName(["clear"], it.name, entity),
  }));
  const version = versionArgument(entity);
  return {
    ...common,
    kind: "update",
    key,
    inputFields,
    set,
    clearedFields,
    clearable,
    version,
    arguments: [...key, ...inputFields, ...context.inputs, ...clear, ...(version ? [version] : [])],
  };
}

/** Returns the arguments that change these fields of a stored record. */
export function changeArguments(
  { common: { entity, place }, spec, problems }: EntityResolveContext,
  names: readonly string[],
): Pick<UpdateTool, "inputFields" | "clearable"> & { clear: Argument[] } {
  const { table } = entity;
  const rejectNonInput: FieldCheck = (_, name) =>
    (spec.fields ?? names).includes(name) ? undefined : "is not among the tool's `fields`";
  const required = resolvePaths(
    table,
    spec.required ?? [],
    place.at("required"),
    problems,
    rejectNonInput,
  );

  const clearable = names.flatMap((name) =>
    clearablePaths(fieldOf(table, name), name).filter((path) => !required.includes(path)),
  );
  const inputFields = names.map((path) => ({
    name: avoidBuiltInName(["clear"], path, entity),
    path,
    field: { ...partial(writableField(fieldOf(table, path))), optional: !required.includes(path) },
  }));
  const clear: Argument[] =
    clearable.length === 0
      ? []
      : [
          {
            name: "clear",
            field: { type: "enum", values: clearable, list: true, optional: true, place },
          },
        ];
  return { inputFields, clearable, clear };
}

/**
 * Drops defaults, which apply only on create, and makes parts optional, as they are merged into the
 * stored object.
 */
function partial({ default: _default, ...field }: SpecField): SpecField {
  if (!field.fields || field.list) return field;
  return {
    ...field,
    fields: mapFields(field.fields, (part) => ({ ...partial(part), optional: true })),
  };
}

function clearablePaths(field: SpecField, path: string): string[] {
  const parts = Object.entries(field.list ? {} : (field.fields ?? {})).filter(([, part]) =>
    isSettable(part),
  );
  const own = field.optional && !field.transitions && !hasFixedParts(field) ? [path] : [];
  return [...own, ...parts.flatMap(([name, part]) => clearablePaths(part, `${path}.${name}`))];
}
