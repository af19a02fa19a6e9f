import { toStoredJson } from "../../runtime/query/codec.js";
import { type Column, identifier, isJsonColumn, textLiteral } from "../../runtime/schema/layout.js";
import { isInstant, isTemporal } from "../../runtime/values/field.js";
import { textOf } from "../../runtime/values/json.js";
import type { ColumnChange, Conversion } from "./changes.js";

/** One engine's SQL expressions for filling in and converting stored values. */
export interface ValueSql {
  readonly now: string;
  readonly uuid: string;
  bytes(hex: string): string;
  /** Converts a value. It is not called for JSON columns or for the conversion `same`. */
  convert(value: string, old: Column, next: Column, conversion: Conversion): string;
  /** Returns a part of an object, as JSON. */
  part(object: string, key: string): string;
  /**
   * Removes some keys from an object and then sets others. Keys that the spec does not know are
   * kept.
   */
  object(
    original: string,
    removed: readonly string[],
    members: readonly (readonly [key: string, json: string])[],
  ): string;
  /**
   * Changes the text of a JSON string. `isItem` is true if the string is an item from `eachItem`.
   */
  jsonText(json: string, change: (text: string) => string, isItem: boolean): string;
  /** Changes each item of a list. `alias` is an unused name that can refer to the item. */
  eachItem(list: string, alias: string, change: (item: string) => string): string;
  /** Falls back to `json` if `value`, which is JSON or an SQL null, is null. */
  orElse(value: string, json: string): string;
}

/** Returns the SQL for the value to give existing records that have none. */
export function backfillValue(
  { field, next }: ColumnChange,
  valueSql: ValueSql,
): string | undefined {
  const { auto, default: value } = field;
  if (auto === "increment") return undefined;
  if (auto === "version") return "1";
  // SQL has no clock in the spec's time zone, so a day or a wall time is left empty.
  if (auto && isTemporal(field)) return isInstant(field) ? valueSql.now : undefined;
  // An automatic id does not restrict the form of stored ones.
  if (auto) return valueSql.uuid;
  if (value === undefined) return undefined;
  if (isJsonColumn(next)) return textLiteral(JSON.stringify(toStoredJson(field, value)));
  if (next.type === "bytes")
    return valueSql.bytes(Buffer.from(textOf(value), "base64").toString("hex"));
  return typeof value === "string"
    ? textLiteral(textOf(toStoredJson(field, value)))
    : textOf(value);
}

/** Whether the backfill value is the same for all records, and so can be a column's default. */
export function hasConstantBackfill({ field }: ColumnChange): boolean {
  return field.auto === undefined && field.default !== undefined;
}

function changesChoices({ renamedValues, invalidChoices }: ColumnChange): boolean {
  return renamedValues.length > 0 || invalidChoices === "emptied";
}

/**
 * Maps a stored string to its current choice. All choices are renamed in one expression, so swaps
 * work.
 */
function mapChoice(pair: ColumnChange, text: string): string {
  const { renamedValues, invalidChoices, field } = pair;
  if (!changesChoices(pair)) return text;
  const kept =
    invalidChoices === "emptied" ? (field.values ?? []).map((it) => [it, it] as const) : [];
  const cases = [...renamedValues, ...kept].map(
    ([old, next]) => `when ${textLiteral(old)} then ${textLiteral(next)}`,
  );
  return `case ${text} ${cases.join(" ")}${invalidChoices === "emptied" ? "" : ` else ${text}`} end`;
}

/**
 * Returns a column's old value in its new form, before any backfill, or undefined if the value is
 * not kept.
 */
export function convertedValue(
  pair: ColumnChange,
  valueSql: ValueSql,
  value = identifier(pair.old?.name ?? ""),
): string | undefined {
  const { old, next, conversion } = pair;
  if (!old || conversion === undefined || conversion === "emptied") return undefined;
  if (conversion === "wrapped")
    return valueSql.convert(mapChoice(pair, value), old, next, conversion);
  if (conversion !== "same") return mapChoice(pair, valueSql.convert(value, old, next, conversion));
  return isJsonColumn(next) ? reshapeJson(pair, value, valueSql, 0) : mapChoice(pair, value);
}

/** Whether a stored value stays exactly as it is. */
export function isUntouched(pair: ColumnChange): boolean {
  return pair.conversion === "same" && !changesChoices(pair) && !hasChangedParts(pair);
}

/** Whether existing records without a value must be backfilled. */
export function needsBackfill({ old, next, conversion, invalidChoices }: ColumnChange): boolean {
  return (
    conversion === undefined ||
    conversion === "emptied" ||
    (!next.optional &&
      (old?.optional === true || conversion === "narrowed" || invalidChoices === "emptied"))
  );
}

function isChangedPart(part: ColumnChange): boolean {
  return (
    (needsBackfill(part) && part.field.default !== undefined) ||
    (part.old !== undefined && (part.old.name !== part.next.name || !isUntouched(part)))
  );
}

function hasChangedParts({ parts: { pairs, dropped } }: ColumnChange): boolean {
  return Object.keys(dropped).length > 0 || pairs.some(isChangedPart);
}

/** Renames the choices inside a JSON value, and changes its objects to their new parts. */
function reshapeJson(pair: ColumnChange, json: string, valueSql: ValueSql, depth: number): string {
  if (isUntouched(pair)) return json;
  const changed = pair.parts.pairs.filter(isChangedPart);
  const removed = [
    ...Object.values(pair.parts.dropped),
    ...changed.flatMap(({ old }) => old ?? []),
  ].map(({ name }) => name);
  const member = (object: string, part: ColumnChange): [string, string][] => {
    const { old, next, field, conversion } = part;
    const kept =
      old && conversion === "same"
        ? reshapeJson(part, valueSql.part(object, old.name), valueSql, depth + 1)
        : undefined;
    const fallback =
      needsBackfill(part) && field.default !== undefined
        ? textLiteral(JSON.stringify(toStoredJson(field, field.default)))
        : undefined;
    const value = fallback === undefined ? kept : valueSql.orElse(kept ?? "null", fallback);
    return value === undefined ? [] : [[next.name, value]];
  };
  const change = (value: string) =>
    changesChoices(pair)
      ? valueSql.jsonText(value, (text) => mapChoice(pair, text), pair.next.list === true)
      : valueSql.object(
          value,
          removed,
          changed.flatMap((part) => member(value, part)),
        );
  return pair.next.list ? valueSql.eachItem(json, `item${depth}`, change) : change(json);
}
