import { type Fields, mapFields } from "../runtime/values/field.js";
import type { DeclaredField, DeclaredFields } from "../runtime/values/inferred.js";
import type { Table } from "../runtime/values/table.js";
import { Code, literal } from "./text.js";

/** The options that the runtime reads, in the order in which they are written. */
const optionOrder: (keyof DeclaredField)[] = [
  "type",
  "values",
  "transitions",
  "omitsChoices",
  "either",
  "list",
  "orOne",
  "optional",
  "auto",
  "length",
  "hidden",
  "claim",
  "unique",
  "column",
  "as",
  "zone",
  "isVerbatim",
  "meantWith",
  "timeZone",
  "dateOrder",
  "timeFormat",
  "scale",
  "minimum",
  "maximum",
  "minLength",
  "maxLength",
  "pattern",
  "minItems",
  "maxItems",
  "default",
  "isPaging",
  "ref",
  "description",
  "note",
  "unit",
  "example",
  "fields",
  "computed",
];

export type FieldOptions = { readonly [Name in keyof DeclaredField]?: unknown };

/** Keeps the options that are set and that the runtime reads, and puts them in order. */
export function orderOptions(options: FieldOptions): FieldOptions {
  const entries = optionOrder.map((name) => [name, options[name]] as const);
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}

/** Returns an object literal with a line for each member. */
export function multilineObject(members: object): Code {
  return new Code(literal(members, Object.keys(members).length > 0 ? 1 : 0));
}

export function fieldsLiteral(fields: DeclaredFields, tableName?: (table: Table) => string): Code {
  return multilineObject(
    mapFields(fields, (field) => {
      const ref = field.ref &&
        tableName && { ...field.ref, table: new Code(`() => ${tableName(field.ref.table())}`) };
      return orderOptions({ ...field, ref, fields: field.fields && fieldsLiteral(field.fields) });
    }),
  );
}

/** Removes descriptions, units and examples, for fields whose schema no client receives. */
export function withoutDescriptions(fields: DeclaredFields): Fields {
  return mapFields(
    fields,
    ({ description: _description, unit: _unit, example: _example, ...field }) =>
      field.fields ? { ...field, fields: withoutDescriptions(field.fields) } : field,
  );
}
