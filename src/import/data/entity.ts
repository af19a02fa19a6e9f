import { readers } from "../../model/data.js";
import { readRecords } from "../../runtime/data/records.js";
import { type Field, type Fields, isNumeric, mapFields } from "../../runtime/values/field.js";
import type { DraftEntity, DraftField, DraftFields } from "../fields.js";
import { NameAllocator } from "../names.js";
import type { Collection } from "./collections.js";
import type { DataFile } from "./file.js";
import { inferFields } from "./inference.js";
import { canBeKey, keyOf } from "./key.js";
import { unnamedColumn } from "./properties.js";

/**
 * A search's default page size. With more records, a model cannot total them from one page, so the
 * entity gets an aggregate tool.
 */
const pageSize = 20;

/**
 * Fields with these names get no enum if tools write, because the next record may bring a new
 * value.
 */
const openEnded =
  /(?:^|_)(?:name|title|city|country|state|location|company|author|owner|customer|product|symbol|id)$/;

export interface Inferred {
  readonly entity: DraftEntity;
  readonly omissions: readonly string[];
  /** The name of the key that is added if the file has none and the server numbers the records. */
  readonly addedKey: string | undefined;
}

export function entityOf(
  collection: Collection,
  file: DataFile,
  { name, plural, data, write }: { name: string; plural: string; data: string; write: boolean },
): Inferred {
  const inferred = inferFields(collection, file);
  const { list = plural, nestedBy } = collection;
  const nestingFields = nestedBy?.flatMap((property) =>
    Object.keys(inferred.fields).filter((it) => (inferred.fields[it]?.column ?? it) === property),
  );
  const fields = mapFields(inferred.fields, (field, it) =>
    nestingFields?.includes(it) && !canBeKey(field) ? asText(field) : field,
  );

  // The server reads the file this way at each start, so the import rejects whatever it would
  // reject.
  const table = { entity: name, name: list, key: nestingFields ?? [], fields };
  const { records, errors } = readRecords(file.bytes, readers[file.format], table);
  if (errors[0]) file.refuse(errors[0].at, errors[0].message);

  const ownKey = nestingFields ?? keyOf(name, fields, records, write);
  const addedKey = ownKey ? undefined : freeKeyName(fields);
  const key = ownKey ?? [addedKey ?? "id"];
  const declared = mapFields(fields, (field, it): DraftField => {
    const isKey = key.includes(it);
    const isNumbered = key.join() === it && field.type === "integer" && /(?:^|_)id$/.test(it);
    if (write && isNumbered && !nestingFields) return { ...draftField(field), auto: "increment" };
    const isOpen = write && field.values && (isKey || field.list || openEnded.test(it));
    return isOpen ? { ...draftField(field), type: "string", enum: undefined } : draftField(field);
  });
  const added: DraftFields =
    addedKey === undefined || addedKey === "id"
      ? {}
      : { [addedKey]: { type: "integer", auto: "increment" } };

  const canBeSummed = Object.entries(fields).some(
    ([it, field]) =>
      !key.includes(it) && !field.list && (isNumeric(field) || field.values !== undefined),
  );
  const tools =
    canBeSummed && records.length > pageSize
      ? ["get", "search", ...(write ? ["create", "update", "delete"] : []), "aggregate"]
      : write
        ? "crud"
        : undefined;
  const options = { data, table: list === plural ? undefined : list, tools };
  return {
    entity: { name, plural, options, key, fields: { ...added, ...declared } },
    omissions: inferred.omissions,
    addedKey,
  };
}

function asText({ column }: Field): Field {
  return { type: "string", ...(column && { column }) };
}

function freeKeyName(fields: Fields): string {
  const taken = Object.entries(fields).flatMap(([name, { column = name }]) => [
    name.toLowerCase(),
    column.toLowerCase(),
  ]);
  return new NameAllocator("field", { taken }).claim(taken.includes("id") ? "row_number" : "id");
}

function draftField({ type, values, fields, list, optional, zone, column }: Field): DraftField {
  return {
    type: type === "enum" || type === "object" ? undefined : type,
    enum: values && [...values],
    optional,
    list,
    zone,
    column,
    fields: fields && mapFields(fields, draftField),
    comment: column === unnamedColumn ? "This column has no name in the file." : undefined,
  };
}
