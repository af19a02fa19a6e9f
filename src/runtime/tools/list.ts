import type { Fields } from "../values/field.js";
import { type JsonSchema, type ObjectSchema, objectSchema } from "../values/json-schema.js";
import type { Json, Values } from "../values/json.js";
import { countThatFits, truncateRecord, jsonLength } from "./truncate.js";

export const formats = ["table", "objects"] as const;

export type Format = (typeof formats)[number];

/** The records of a list result as the caller sees them, and the list's metadata. */
export interface ListContent {
  readonly fields: Fields;
  readonly records: readonly Values[];
  readonly canEndAfter?: ((count: number) => boolean) | undefined;
  /** Returns the metadata that follows the first `count` records: a total, a cursor or a hint. */
  readonly trailer: (count: number) => {
    total?: number | undefined;
    next_cursor?: string | undefined;
    hint?: string | undefined;
  };
}

export function listSchema(format: Format, item: ObjectSchema, isPaged: boolean): ObjectSchema {
  const trailer: Record<string, JsonSchema> = {
    ...(isPaged && { total: { type: "integer" }, next_cursor: { type: "string" } }),
    hint: { type: "string" },
  };
  if (format === "objects")
    return objectSchema({ items: { type: "array", items: item }, ...trailer }, ["items"]);
  const table: Record<string, JsonSchema> = {
    columns: { type: "array", items: { type: "string" } },
    rows: { type: "array", items: { type: "array" } },
  };
  return objectSchema({ ...table, ...trailer }, ["columns", "rows"]);
}

/** Returns as many records as fit in `maxChars`, and at least a truncated first record. */
export function fitList(
  { fields, records, trailer, canEndAfter }: ListContent,
  format: Format,
  maxChars: number,
): Values {
  const columns = Object.keys(fields);
  const entryOf = (record: Values): Json =>
    format === "objects" ? record : columns.map((path) => record[path] ?? null);
  const result = (entries: Json[], truncationHint?: string): Values => {
    const { total, next_cursor: cursor, hint: own } = trailer(entries.length);
    const hint = [own, truncationHint].filter(Boolean).join(" ");
    return {
      ...(format === "objects" ? { items: entries } : { columns, rows: entries }),
      ...(total !== undefined && { total }),
      ...(cursor !== undefined && { next_cursor: cursor }),
      ...(hint !== "" && { hint }),
    };
  };

  const entries = records.map(entryOf);
  const whole = result(entries);
  if (jsonLength(whole) <= maxChars) return whole;
  for (let count = countThatFits(entries, maxChars); count > 0; count--) {
    if (canEndAfter?.(count) === false) continue;
    const candidate = result(entries.slice(0, count));
    if (jsonLength(candidate) <= maxChars) return candidate;
  }
  const [first] = records;
  if (!first) return result([]);
  const { record, hint } = truncateRecord(fields, first, maxChars - jsonLength(result([null])));
  return result([entryOf(record)], hint);
}
