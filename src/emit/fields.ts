import { type Field, type Fields, mapFields } from "../runtime/values/field.js";
import type { Table } from "../runtime/values/table.js";
import { Code, literal } from "./text.js";

const order: (keyof Field)[] = [
  "type",
  "values",
  "list",
  "optional",
  "auto",
  "hidden",
  "column",
  "as",
  "zone",
  "dateOrder",
  "scale",
  "minimum",
  "maximum",
  "minLength",
  "maxLength",
  "pattern",
  "minItems",
  "maxItems",
  "default",
  "ref",
  "description",
  "fields",
];

/** Fields as code, a line each: only the options that the runtime reads, always in one order. */
export function fieldsLiteral(fields: Fields, tableName?: (table: Table) => string): Code {
  const lines = mapFields(fields, (field) => {
    const ref = field.ref &&
      tableName && { ...field.ref, table: new Code(`() => ${tableName(field.ref.table())}`) };
    const values = { ...field, ref, fields: field.fields && fieldsLiteral(field.fields) };
    const options = order.map((name) => [name, values[name]] as const);
    return Object.fromEntries(options.filter(([, value]) => value !== undefined));
  });
  return new Code(literal(lines, Object.keys(lines).length > 0 ? 1 : 0));
}

/** For fields whose descriptions no client is sent. */
export function undescribed(fields: Fields): Fields {
  return mapFields(fields, ({ description: _description, ...field }) =>
    field.fields ? { ...field, fields: undescribed(field.fields) } : field,
  );
}
