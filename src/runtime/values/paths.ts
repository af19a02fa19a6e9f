import { Memo } from "../common/memo.js";
import { isValues, type Json, type Values } from "./json.js";

/** A field's name, or a dotted path into a nested object: `price.low`. */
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

/** The property that holds a path's value. */
export type Holder<Row, P> = P extends keyof Row
  ? P
  : P extends `${infer Name}.${string}`
    ? Name & keyof Row
    : never;

/** The paths of a referenced record, prefixed with the name of the reference. */
export type Through<Link extends string, Row> = {
  [P in Path<Row> as `${Link}.${P}`]?: ValueAt<Row, P>;
};

// The functions below look only at a path's text. `parsePath` resolves a path against fields.

const segments = new Memo<readonly string[]>(1000);

export function splitPath(path: string): readonly string[] {
  return segments.get(path, () => path.split("."));
}

export function isDotted(path: string): boolean {
  return path.includes(".");
}

/** Whether a path is nested in `outer`, as `price.low` is in `price`. */
export function isInside(path: string, outer: string): boolean {
  return path[outer.length] === "." && path.startsWith(outer);
}

/** Whether a path is `outer` or is inside it. */
export function isWithin(path: string, outer: string): boolean {
  return path === outer || isInside(path, outer);
}

/** Reads a path. Values of a referenced record are held under dotted keys: `"department.name"`. */
export function valueAt(record: Values, path: string): Json | undefined {
  if (!isDotted(path) || Object.hasOwn(record, path)) return record[path];
  const end = path.lastIndexOf(".");
  const outer = valueAt(record, path.slice(0, end));
  return isValues(outer) ? outer[path.slice(end + 1)] : undefined;
}

/**
 * Returns a copy of the record with the value at a path replaced, or removed if it is `undefined`.
 */
export function withValueAt(record: Values, path: string, value: Json | undefined): Values {
  const [name = "", ...rest] = splitPath(path);
  const { [name]: old, ...others } = record;
  if (rest.length === 0) return value === undefined ? others : { ...record, [name]: value };
  if (!isValues(old) && value === undefined) return record;
  return { ...record, [name]: withValueAt(isValues(old) ? old : {}, rest.join("."), value) };
}

/** Returns the first name in a path. */
export function rootOf(path: string): string {
  return splitPath(path)[0] ?? path;
}
