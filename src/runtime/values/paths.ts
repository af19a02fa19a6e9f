import type { Field, Fields } from "./field.js";
import { isValues, type Json, type Values } from "./json.js";

/** A field's name, or a dotted way to a part of a nested object: `price.low`. */
export type Path<Row> = {
  [Name in keyof Row & string]-?: Name | PathsInside<Name, NonNullable<Row[Name]>>;
}[keyof Row & string];

type PathsInside<Name extends string, Value> = [Value] extends [readonly unknown[]]
  ? never
  : [Value] extends [object]
    ? `${Name}.${Path<Value>}`
    : never;

export type ValueAt<Row, P> = P extends keyof Row
  ? NonNullable<Row[P]>
  : P extends `${infer Name extends keyof Row & string}.${infer Rest}`
    ? ValueAt<NonNullable<Row[Name]>, Rest>
    : never;

/** The fields that a path passes through, outermost first. */
export function fieldsAlong(fields: Fields, path: string): Field[] {
  let level = fields;
  return path.split(".").map((name) => {
    const field = Object.hasOwn(level, name) ? level[name] : undefined;
    if (!field) throw new Error(`There is no field ${path}`);
    level = field.fields ?? {};
    return field;
  });
}

/** The field at a path. It is optional if any object around it is. */
export function fieldAt(fields: Fields, path: string): Field {
  return fieldsAlong(fields, path).reduce((outer, inner) =>
    outer.optional ? { ...inner, optional: true } : inner,
  );
}

export function valueAt(record: Values, path: string): Json | undefined {
  let value: Json | undefined = record;
  for (const name of path.split(".")) value = isValues(value) ? value[name] : undefined;
  return value;
}

/** A copy of the record with the value at a path replaced, or removed by `undefined`. */
export function withValueAt(record: Values, path: string, value: Json | undefined): Values {
  const [name = "", ...rest] = path.split(".");
  const { [name]: old, ...others } = record;
  if (rest.length === 0) return value === undefined ? others : { ...record, [name]: value };
  if (!isValues(old) && value === undefined) return record;
  return { ...record, [name]: withValueAt(isValues(old) ? old : {}, rest.join("."), value) };
}

/** The top-level field that a path starts in. */
export function rootOf(path: string): string {
  return path.replace(/\..*/, "");
}
