import { isObject } from "../values/json.js";
import type { Layout, Parts } from "./layout.js";

function partIn(parts: unknown, column: string): Record<string, unknown> | undefined {
  const part = isObject(parts) && Object.hasOwn(parts, column) ? parts[column] : undefined;
  return isObject(part) ? part : undefined;
}

export function hasColumn(stored: unknown, column: string): boolean {
  return isObject(stored) && partIn(stored["columns"], column) !== undefined;
}

/** The differences that would hide, misread or lose stored values. `fillable` columns have a default. */
export function unsafeChanges(
  stored: unknown,
  wanted: Layout,
  fillable: readonly string[],
): string[] {
  const { key, columns } = isObject(stored) ? stored : { key: undefined, columns: undefined };
  const changes = changedParts(columns, wanted.columns, "", fillable);
  return JSON.stringify(key) === JSON.stringify(wanted.key)
    ? changes
    : ["the key has changed", ...changes];
}

function changedParts(
  stored: unknown,
  wanted: Parts,
  prefix: string,
  fillable: readonly string[],
): string[] {
  const gone = Object.keys(isObject(stored) ? stored : {}).filter(
    (column) => !Object.hasOwn(wanted, column),
  );
  const changes = gone.map((column) => `${prefix}${column} is stored, but is not in the spec`);
  for (const [column, { type, required, parts }] of Object.entries(wanted)) {
    const old = partIn(stored, column);
    const name = prefix + column;
    if (!old) {
      if (required && !fillable.includes(column))
        changes.push(`${name} is new, and stored records have no value for it`);
    } else if (old["type"] !== type) {
      changes.push(`${name} is stored as ${String(old["type"])}, but the spec says ${type}`);
    } else if (old["required"] !== required) {
      changes.push(`${name} has become ${required ? "required" : "optional"}`);
    } else if (parts) {
      changes.push(...changedParts(old["parts"], parts, `${name}.`, []));
    }
  }
  return changes;
}

/** Whether at least half of a stored table's columns, apart from `id`, are in this layout. */
export function sharesMostColumns(stored: unknown, wanted: Layout): boolean {
  const columns = Object.keys(
    isObject(stored) && isObject(stored["columns"]) ? stored["columns"] : {},
  ).filter((it) => it !== "id");
  return (
    columns.filter((column) => Object.hasOwn(wanted.columns, column)).length * 2 >=
    Math.max(columns.length, 1)
  );
}
