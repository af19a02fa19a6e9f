import { type JsonSchema, type ObjectSchema, objectSchema } from "../values/json-schema.js";
import type { Values } from "../values/json.js";
import {
  type Format,
  listContent,
  type PagedBy,
  partialHint,
  partialRelations,
  relationsIn,
  type ShownFields,
} from "./child-list.js";
import { withSummaries } from "./images.js";
import { sentences } from "./sentences.js";
import { countThatFits, fitsIn, truncateRecord, jsonLength } from "./truncate.js";

/** The records of a list result as the caller sees them, and the list's metadata. */
export interface ListContent {
  readonly fields: ShownFields;
  readonly records: readonly Values[];
  readonly pagedBy?: PagedBy | undefined;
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
  { fields, records: given, trailer, canEndAfter, pagedBy }: ListContent,
  format: Format,
  maxChars: number,
): Values {
  const [columns, records] = [Object.keys(fields), withSummaries(fields, given)];
  const result = (shown: readonly Values[], ...hints: (string | undefined)[]): Values => {
    const { total, next_cursor: cursor, hint: own } = trailer(shown.length);
    const partial = partialHint(partialRelations(fields, shown), pagedBy);
    const hint = sentences(own, ...hints, partial);
    return {
      ...listContent(columns, shown, format),
      ...(total !== undefined && { total }),
      ...(cursor !== undefined && { next_cursor: cursor }),
      ...(hint !== "" && { hint }),
    };
  };

  const whole = result(records);
  if (fitsIn(whole, maxChars)) return whole;
  const entries = [whole["items"] ?? whole["rows"] ?? []].flat();
  for (let count = countThatFits(entries, maxChars); count > 0; count--) {
    if (canEndAfter?.(count) === false) continue;
    const candidate = result(records.slice(0, count));
    if (jsonLength(candidate) <= maxChars) return candidate;
  }
  const [first] = records;
  if (!first) return result([]);
  const around = result([{}], partialHint(relationsIn(fields), pagedBy));
  const { record, hint } = truncateRecord(fields, first, maxChars - jsonLength(around));
  return result([record], hint);
}
