import type { Json } from "./json.js";
import type { Table } from "./table.js";

export const scalarTypes = [
  "string",
  "text",
  "email",
  "url",
  "uuid",
  "integer",
  "number",
  "boolean",
  "bigint",
  "decimal",
  "date",
  "datetime",
  "json",
  "bytes",
] as const;

export type ScalarType = (typeof scalarTypes)[number];

export const autoKinds = ["increment", "uuid", "created", "updated", "version"] as const;

export const dateOrders = ["dmy", "mdy"] as const;

/** What a value may be. The advertised schema, the validation and the column all come from it. */
export interface Field {
  readonly type: ScalarType | "enum" | "object";
  /** The choices of an enum. */
  readonly values?: readonly string[];
  /** The parts of an object. */
  readonly fields?: Fields;
  readonly list?: boolean;
  readonly optional?: boolean;
  readonly default?: Json;
  readonly description?: string;
  /** A string where the type is `bigint` or `decimal`. */
  readonly minimum?: number | string;
  readonly maximum?: number | string;
  readonly minLength?: number;
  readonly maxLength?: number;
  readonly pattern?: string;
  readonly minItems?: number;
  readonly maxItems?: number;
  readonly scale?: number;
  readonly zone?: boolean;
  /** How another program spells a date such as 05/04/2026. */
  readonly dateOrder?: (typeof dateOrders)[number];
  readonly column?: string;
  /** Its name in an API's reply. */
  readonly as?: string;
  readonly hidden?: boolean;
  readonly auto?: (typeof autoKinds)[number];
  readonly ref?: Reference;
}

export const deleteRules = ["restrict", "cascade", "clear"] as const;

export type OnDelete = (typeof deleteRules)[number];

/** The field holds the key of another record. */
export interface Reference {
  /** What a path calls that record: `department` in `department.name`. */
  readonly as: string;
  /** A function, as two tables may refer to each other. */
  readonly table: () => Table;
  readonly onDelete: OnDelete;
}

export type Fields = { readonly [name: string]: Field };

/** One field for each property of a type, so that the two cannot drift apart. */
export type FieldsOf<T> = { readonly [Name in keyof T]-?: Field };

export function isFreeText(field: Field): boolean {
  return field.type === "string" || field.type === "text";
}

export function isNumeric(field: Field): boolean {
  return ["integer", "number", "bigint", "decimal"].includes(field.type);
}

export function isTemporal(field: Field): boolean {
  return field.type === "date" || field.type === "datetime";
}

/** Whether a value must be given, because nothing else would fill it in. */
export function isRequired(field: Field): boolean {
  return !field.optional && field.default === undefined && field.auto === undefined;
}

/** One value of the field's type with no limits, as a filter or a look-up takes it. */
export function operandOf({ type, values, zone }: Field): Omit<Field, "fields" | "ref"> {
  return { type, ...(values && { values }), ...(zone === false && { zone }) };
}

export function mapFields<From, To>(
  fields: { readonly [name: string]: From },
  change: (field: From, name: string) => To | undefined,
): { [name: string]: To } {
  const changed: { [name: string]: To } = {};
  for (const [name, field] of Object.entries(fields)) {
    const result = change(field, name);
    if (result !== undefined) changed[name] = result;
  }
  return changed;
}
