import { type Field, type Fields, mapFields } from "../values/field.js";
import { isValues, type Json, type Values } from "../values/json.js";
import { memberOf } from "../values/path-parser.js";
import type { DataFile, Table } from "../values/table.js";

/** The old names that a data file still uses for a renamed field and its choices. */
export interface FormerNames {
  readonly name?: string;
  readonly values?: { readonly [old: string]: string };
  readonly parts?: FormerFields;
}

export type FormerFields = { readonly [field: string]: FormerNames };

function formerOf(all: FormerFields | undefined, name: string): FormerNames {
  return memberOf(all, name) ?? {};
}

/** The fields as the file has them. */
export function formerFields(fields: Fields, former: FormerFields = {}): Fields {
  const taken = new Set(Object.values(former).map(({ name }) => name));
  return mapFields(fields, (field, current): Field => {
    const { name, values = {}, parts } = formerOf(former, current);
    // A field must not read a property that now belongs to another, renamed field.
    const column = name ?? (taken.has(field.column ?? current) ? `${current} (new)` : field.column);
    return {
      ...field,
      ...(column !== undefined && { column }),
      ...(field.values && { values: [...field.values, ...Object.keys(values)] }),
      ...(field.fields && { fields: formerFields(field.fields, parts) }),
    };
  });
}

/** A record that was read with `formerFields`, with its choices renamed. */
export function withCurrentValues(record: Values, former: FormerFields): Values {
  const renamed = (value: Json, { values = {}, parts }: FormerNames): Json => {
    if (Array.isArray(value))
      return value.map((it) => renamed(it, { values, ...(parts && { parts }) }));
    if (isValues(value)) return parts ? withCurrentValues(value, parts) : value;
    return typeof value === "string" ? (memberOf(values, value) ?? value) : value;
  };
  return mapFields(record, (value, name) =>
    value === undefined ? undefined : renamed(value, formerOf(former, name)),
  );
}

/** Lets a data file from before a rename give a new database the same records as a migrated one. */
export function withFormerNames(file: DataFile, former: FormerFields): DataFile {
  return {
    ...file,
    load(table: Table) {
      return file.load
        .call(this, { ...table, fields: formerFields(table.fields, former) })
        .map((record) => withCurrentValues(record, former));
    },
  };
}
