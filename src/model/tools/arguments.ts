import { code } from "../../diagnostics/diagnostic.js";
import { mapFields, operandOf } from "../../runtime/values/field.js";
import { argumentName, uniqueGroups } from "../../runtime/values/table.js";
import type { LongFormField } from "../../spec/field-schema.js";
import type { Entity, SpecField } from "../model.js";
import { fieldOf, pathsWhere, rejectHidden, resolvePaths } from "../paths.js";
import type { EntityResolveContext, FieldArgument } from "./tool.js";

/**
 * Returns a field's type and description without its limits, so that records older than a limit can
 * still be looked up.
 */
export function lookupField(field: SpecField): SpecField {
  const { place, description, unit, example, list } = field;
  return {
    ...operandOf(field),
    place,
    ...(description !== undefined && { description }),
    ...(unit !== undefined && { unit }),
    ...(example !== undefined && !list && { example }),
  };
}

export function keyArguments({ table }: Entity, paths = table.key): FieldArgument[] {
  return paths.map((path) => ({
    name: argumentName(table, path),
    path,
    field: lookupField(fieldOf(table, path)),
  }));
}

/** Returns the arguments that find one record: those of the tool's `by`, or else of the key. */
export function resolveLookup({
  common: { entity, place },
  spec,
  problems,
}: EntityResolveContext): FieldArgument[] | undefined {
  if (spec.by === undefined) return keyArguments(entity);
  const listed = [spec.by].flat();
  const by = resolvePaths(entity.table, listed, place.at("by"), problems, rejectHidden);
  if (by.length < listed.length) return undefined;
  const isSame = (group: readonly string[]) => [...group].sort().join() === [...by].sort().join();
  if (uniqueGroups(entity.table).some(isSame)) return keyArguments(entity, by);
  return problems.report(
    "unusable-field",
    place.at("by"),
    `${by.map(code).join(" with ")} is not \`unique\`, so it could match several records`,
  );
}

export function versionArgument({ table }: Entity): FieldArgument | undefined {
  const [path] = pathsWhere(table.fields, ({ auto, hidden }) => auto === "version" && !hidden);
  if (path === undefined) return undefined;
  return {
    name: path,
    path,
    field: { type: "integer", optional: true, place: fieldOf(table, path).place },
  };
}

/** Prefixes an argument's name with the entity's if a built-in argument already has that name. */
export function avoidBuiltInName(
  builtIn: readonly string[],
  name: string,
  { table }: Entity,
): string {
  return builtIn.includes(name) ? `${table.entity}_${name}` : name;
}

/** A field of the model, or one that an importer is about to write. */
interface FieldFlags extends Pick<LongFormField, "hidden" | "readOnly" | "auto"> {
  readonly fields?: { readonly [name: string]: FieldFlags } | undefined;
}

export function isSettable({ hidden, readOnly, auto, fields }: FieldFlags): boolean {
  return !hidden && !readOnly && !auto && (!fields || Object.values(fields).some(isSettable));
}

/** Returns a field as a create tool takes it, without the parts that callers cannot set. */
export function writableField(field: SpecField): SpecField {
  const { column: _column, ...rest } = field;
  if (!field.fields) return rest;
  const { default: fallback, example: _example, ...object } = rest;
  const fields = mapFields(field.fields, (part) =>
    isSettable(part) ? writableField(part) : undefined,
  );
  // The store applies an object's default, which may hold parts that callers must not see.
  return { ...object, fields, ...(fallback !== undefined && { optional: true }) };
}
