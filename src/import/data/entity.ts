import { code } from "../../diagnostics/diagnostic.js";
import { readContent } from "../../runtime/data/records.js";
import { type Field, type Fields, isNumeric, mapFields } from "../../runtime/values/field.js";
import type { Table } from "../../runtime/values/table.js";
import type { DraftEntity, DraftField, DraftFields } from "../fields.js";
import { NameAllocator } from "../names.js";
import type { Collection } from "./collections.js";
import { inferFields } from "./inference.js";
import { canBeKey, keysOf } from "./key.js";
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

interface Settings {
  readonly name: string;
  readonly plural: string;
  readonly write: boolean;
}

/** A collection whose fields are known, and whose key is still to be chosen. */
export interface ReadCollection extends Settings {
  readonly collection: Collection;
  readonly table: Table;
  readonly count: number;
  /** The possible keys, best first. */
  readonly keys: readonly string[][];
  readonly omissions: readonly string[];
}

export function readCollection(collection: Collection, settings: Settings): ReadCollection {
  const { name, plural, write } = settings;
  const inferred = inferFields(collection);
  const { file, content, list = plural, nestedBy } = collection;
  const nestingFields = nestedBy?.flatMap((property) =>
    Object.keys(inferred.fields).filter((it) => (inferred.fields[it]?.column ?? it) === property),
  );
  const fields = mapFields(inferred.fields, (field, it) =>
    nestingFields?.includes(it) && !canBeKey(field) ? asText(field) : field,
  );

  // The server reads the file this way at each start, so the import rejects whatever it would
  // reject.
  const table = { entity: name, name: list, key: nestingFields ?? [], fields };
  const { records, errors } = readContent(content, table);
  if (errors[0]) file.refuse(errors[0].at, errors[0].message);
  const keys = nestingFields ? [nestingFields] : keysOf(name, fields, records, write);
  return {
    ...settings,
    collection,
    table,
    count: records.length,
    keys,
    omissions: inferred.omissions,
  };
}

export function entityOf(
  { name, plural, write, collection, table, count, omissions }: ReadCollection,
  ownKey: readonly string[] | undefined,
  source: { readonly data?: string; readonly encoding?: string | undefined },
): Inferred {
  const { fields, name: list } = table;
  const { nestedBy, hidden = [], percentages = [] } = collection;
  const addedKey = ownKey ? undefined : freeKeyName(fields);
  const key = ownKey ?? [addedKey ?? "id"];
  const declared = mapFields(fields, (field, it): DraftField => {
    const isKey = key.includes(it);
    const isNumbered = key.join() === it && field.type === "integer" && /(?:^|_)id$/.test(it);
    if (write && isNumbered && !nestedBy) return { ...draftField(field), auto: "increment" };
    const header = field.column ?? it;
    const draft: DraftField = {
      ...draftField(field),
      ...(percentages.includes(header) &&
        isNumeric(field) && { description: "A fraction: 0.25 is 25%." }),
      ...(hidden.includes(header) &&
        !isKey && { hidden: true, comment: "Hidden from callers, as it is in the sheet." }),
    };
    const isOpen = write && field.values && (isKey || field.list || openEnded.test(it));
    return isOpen ? { ...draft, type: "string", enum: undefined } : draft;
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
    canBeSummed && count > pageSize
      ? ["get", "search", ...(write ? ["create", "update", "delete"] : []), "aggregate"]
      : write
        ? "crud"
        : undefined;
  const { sheet } = collection.content;
  const options = { ...source, table: list === plural ? undefined : list, tools };
  return {
    entity: { name, plural, options, key, fields: { ...added, ...declared } },
    // The notes of several sheets could otherwise not be told apart.
    omissions: omissions.map((it) =>
      sheet === undefined ? it : `In the sheet ${code(sheet)}, ${it}`,
    ),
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
