import { code } from "../../diagnostics/diagnostic.js";
import { mapFields } from "../../runtime/values/field.js";
import type { Entity, SpecField } from "../model.js";
import { fieldOf, type Objection, resolvePaths } from "../paths.js";
import { isSettable, keyArguments, nameBeside, versionArgument, writable } from "./arguments.js";
import { resolveAssignments, resolveGiven } from "./assignments.js";
import type { Argument, Resolving, UpdateTool } from "./tool.js";
import { type EntityKindDefinition, noQuery, noUserCode, recordResult } from "./traits.js";

function ifKeyOf({ table }: Entity): Objection {
  return (_, name) =>
    table.key.includes(name) ? "is part of the key, which never changes" : undefined;
}

function hasFixedParts({ fields = {} }: SpecField): boolean {
  return Object.values(fields).some((part) => !isSettable(part) || hasFixedParts(part));
}

/** An update replaces a list whole, which would erase what callers cannot send back. */
const ifListWithFixedParts: Objection = (field) =>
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
      isSettable(field) && !ifKeyOf(entity)(field, name) && !ifListWithFixedParts(field, name),
  );
}

export const updateKind: EntityKindDefinition<UpdateTool> = {
  options: ["fields", "required", "set", "where", "returns"],
  action: "update",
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
    given: tool.given,
    set: tool.set,
    emptied: tool.emptied,
    pathChoices: [{ argument: "clear", paths: tool.clearable, use: "write" }],
  }),
};

function resolveUpdate(resolving: Resolving): UpdateTool | undefined {
  const { common, spec, problems } = resolving;
  const { entity, place } = common;
  const { fields } = entity.table;
  const assignments = resolveAssignments(resolving, ifKeyOf(entity));
  const emptied = assignments
    .filter((it) => "value" in it && it.value === null && fields[it.name]?.optional)
    .map(({ name }) => name);
  const set = assignments.filter(({ name }) => !emptied.includes(name));
  const names =
    spec.set && !spec.fields ? [] : resolveGiven(resolving, ifKeyOf(entity), ifListWithFixedParts);
  if (names.length + assignments.length === 0) {
    if (spec.fields?.length || Object.keys(spec.set ?? {}).length > 0) return undefined;
    return problems.report(
      "invalid-tool",
      place.key,
      `${code(common.name)} has nothing to change`,
      "an update needs a field outside the key in `fields` or `set`",
    );
  }
  const ifNotGiven: Objection = (_, name) =>
    (spec.fields ?? names).includes(name) ? undefined : "is not among the tool's `fields`";
  const required = resolvePaths(
    fields,
    spec.required ?? [],
    place.at("required"),
    problems,
    ifNotGiven,
  );

  const clearable = names.flatMap((name) =>
    clearablePaths(fieldOf(fields, name), name).filter((path) => !required.includes(path)),
  );
  const given = names.map((path) => ({
    name: nameBeside(["clear"], path, entity),
    path,
    field: { ...partial(writable(fieldOf(fields, path))), optional: !required.includes(path) },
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
  const key = keyArguments(entity).map((it) => ({
    ...it,
    name: nameBeside(["clear"], it.name, entity),
  }));
  const version = versionArgument(entity);
  return {
    ...common,
    kind: "update",
    key,
    given,
    set,
    emptied,
    clearable,
    version,
    arguments: [...key, ...given, ...clear, ...(version ? [version] : [])],
  };
}

/** Defaults apply on create alone, and an object's parts are merged into the stored ones. */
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
  const own = field.optional && !hasFixedParts(field) ? [path] : [];
  return [...own, ...parts.flatMap(([name, part]) => clearablePaths(part, `${path}.${name}`))];
}
