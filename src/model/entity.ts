import { snakeCase } from "change-case";
import pluralize from "pluralize";
import { code } from "../diagnostics/diagnostic.js";
import { isLarge, mapFields } from "../runtime/values/field.js";
import { isStorable } from "../runtime/values/scalars.js";
import type { LongFormField } from "../spec/field-schema.js";
import type { Declared } from "../spec/load.js";
import type { Place } from "../spec/place.js";
import type { Problems } from "../spec/problems.js";
import type { EntitySpec } from "../spec/schema.js";
import type { Sources } from "../spec/sources.js";
import { checkData } from "./data.js";
import { isComparableScalar } from "./field-rules.js";
import { resolveFields } from "./fields.js";
import { maxFields, reservedTablePattern } from "./limits.js";
import type { Entity, EntityTable, SpecField, SpecFields } from "./model.js";
import { isValidName } from "./names.js";
import { rejectHidden, rejectNested, type FieldCheck, pathsOf, resolvePaths } from "./paths.js";
import type { ReferenceResolver } from "./references.js";
import { withSoftDelete } from "./soft-delete.js";

// The library prefers the Greek plural, which nobody would guess in a tool's name.
pluralize.addIrregularRule("schema", "schemas");

/** Returns the plural to use if the spec gives none. */
export function defaultPlural(name: string): string {
  return snakeCase(pluralize(snakeCase(name).replaceAll("_", " ")));
}

const rejectUnindexable: FieldCheck = (field) =>
  isComparableScalar(field)
    ? undefined
    : "is a list, an object, json or bytes, which cannot be indexed";

const rejectUnfitForKey: FieldCheck = ({ optional, auto }) => {
  if (optional) return "is optional, so it cannot be in the key";
  return auto === "updated" || auto === "version"
    ? "changes with each update, so it cannot be in the key"
    : undefined;
};

export function computedSpecsOf({ fields }: EntitySpec): Record<string, LongFormField> {
  return mapFields(fields, (it) =>
    typeof it === "object" && it.computed !== undefined ? it : undefined,
  );
}

/** Its computed fields, relations and summary are added once all entities are known. */
export function resolveEntity(
  { name, value: spec, place }: Declared<EntitySpec>,
  resolveReference: ReferenceResolver,
  isManaged: boolean,
  sources: Sources,
  problems: Problems,
): Entity | undefined {
  if (!isValidName("entity", name, place.key, problems)) return undefined;
  if (
    spec.plural !== undefined &&
    !isValidName("plural", spec.plural, place.at("plural"), problems)
  )
    return problems.markBroken(name);
  const computed = computedSpecsOf(spec);
  const stored = mapFields(spec.fields, (it, field) =>
    Object.hasOwn(computed, field) ? undefined : it,
  );
  const declared = resolveFields(stored, place.at("fields"), problems, resolveReference);
  const written = place.at("fields").node;
  const writtenNames = written.kind === "mapping" ? written.entries.map(({ key }) => key.text) : [];
  const declaredKey = [spec.key ?? "id"].flat();
  const needsId = declaredKey.join() === "id" && !writtenNames.includes("id");
  const id: SpecField = { type: "integer", auto: "increment", place: place.key };
  const plain = needsId ? { id, ...declared } : declared;
  const { softDelete } = spec;
  const marked =
    softDelete === undefined
      ? undefined
      : withSoftDelete(plain, softDelete, place.at("softDelete"), problems);
  const fields = marked ?? plain;

  // The computed fields have no types yet, and only need to be told from unknown names.
  const untyped = mapFields(computed, (): SpecField => ({ type: "string", place }));
  const members = { fields, computed: untyped };
  const rejectUnstored: FieldCheck = (_, path) =>
    Object.hasOwn(computed, path) ? "is computed, so it is not stored" : undefined;
  const key = resolvePaths(
    members,
    declaredKey,
    spec.key === undefined ? place.at("fields", "id").key : place.at("key"),
    problems,
    rejectNested,
    rejectUnstored,
    rejectHidden,
    rejectUnindexable,
    rejectUnfitForKey,
  );
  const groups = (option: "unique" | "indexes") =>
    (spec[option] ?? []).map((names, index) =>
      resolvePaths(
        members,
        names,
        place.at(option, index),
        problems,
        rejectNested,
        rejectUnstored,
        rejectUnindexable,
      ),
    );
  const uniqueFields = Object.keys(fields)
    .filter((it) => fields[it]?.unique)
    .map((it) => [it]);
  const plural = snakeCase(spec.plural ?? defaultPlural(name));
  const table = {
    entity: snakeCase(name),
    name: spec.table ?? plural,
    key,
    fields,
    unique: distinct([...uniqueFields, ...groups("unique")], key),
    indexes: distinct(groups("indexes"), key),
    ...(marked && softDelete !== undefined && { softDelete }),
    ...(!isManaged && { isUnmanaged: true }),
  };

  const isComplete =
    writtenNames.length === Object.keys({ ...declared, ...computed }).length &&
    key.length === declaredKey.length;
  const isValid = isComplete && canBeStored(table, place, problems);
  // Every row would seem wrong if the data were checked against an incomplete entity.
  const data = checkData(place, spec, isValid ? table : undefined, sources, problems);
  if (key.length < declaredKey.length) return problems.markBroken(name);
  return {
    name,
    place,
    renamedFrom: spec.renamedFrom,
    plural,
    description: spec.description?.trim(),
    table,
    summary: [],
    data,
  };
}

function distinct(groups: string[][], key: string[]): string[][] {
  const byNames = new Map(groups.map((group) => [group.join(), group]));
  return [...byNames.values()].filter((group) => group.length > 0 && group.join() !== key.join());
}

export function defaultSummary(fields: SpecFields): string[] {
  const visible = Object.entries(fields).filter(([, { hidden }]) => !hidden);
  const short = visible.filter(([, field]) => !isLarge(field));
  return (short.length > 0 ? short : visible).map(([name]) => name);
}

function canBeStored(
  { name, key, fields, isUnmanaged }: EntityTable,
  place: Place,
  problems: Problems,
): boolean {
  const errors: [Place, string, string?][] = [];
  const all = Object.entries(fields);
  if (reservedTablePattern.test(name))
    errors.push([
      place.at("table"),
      `the table name ${code(name)} is reserved`,
      "set another `table`",
    ]);
  if (all.every(([, { hidden }]) => hidden))
    errors.push([place.at("fields"), "the entity has no field that callers can see"]);
  if (pathsOf(fields).size > maxFields)
    errors.push([place.at("fields"), `an entity has at most ${maxFields} fields`]);
  if (!isStorable(name))
    errors.push([place.at("table"), "a stored name cannot hold a NUL or half a surrogate pair"]);
  for (const [fieldName, field] of all) {
    const column = field.column ?? fieldName;
    if (!isStorable(column))
      errors.push([
        field.place.at("column"),
        "a stored name cannot hold a NUL or half a surrogate pair",
      ]);
    // The key of a partitioned table must also hold the columns that it is partitioned by.
    const isNumberedPart =
      isUnmanaged && key.find((it) => fields[it]?.auto === "increment") === fieldName;
    if (field.auto === "increment" && key.join() !== fieldName && !isNumberedPart) {
      errors.push([
        field.place.at("auto"),
        `only ${isUnmanaged ? "one field of the key" : "a key of one field"} can be \`auto: increment\``,
        `add \`key: ${fieldName}\``,
      ]);
    }
    if (
      fieldName !== "id" &&
      column.toLowerCase() === "id" &&
      fields["id"]?.column === undefined &&
      "id" in fields
    ) {
      errors.push([
        field.place.key,
        `${code(fieldName)} is stored as \`id\`, like the automatic key`,
        `add \`key: ${fieldName}\`, or another \`column\``,
      ]);
    }
  }
  const [, second] = all.filter(([, { auto }]) => auto === "version");
  if (second)
    errors.push([second[1].place.at("auto"), "an entity has at most one `auto: version` field"]);
  for (const [at, message, hint] of errors) problems.report("invalid-field", at, message, hint);
  return errors.length === 0;
}
