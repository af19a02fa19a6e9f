import { type Column, identifier, isJsonColumn, textLiteral } from "../runtime/schema/layout.js";
import { toStoredJson } from "../runtime/store/codec.js";
import { textOf } from "../runtime/values/json.js";
import { type Conversion, conversionOf } from "./conversions.js";
import type { ColumnPair } from "./pairs.js";

/** The SQL that one database has for reshaping values. */
export interface Spelling {
  readonly now: string;
  readonly uuid: string;
  bytes(hex: string): string;
  /** For a column that is neither JSON nor `same`. */
  convert(value: string, old: Column, next: Column, conversion: Conversion): string;
  /** A part of an object, as JSON. */
  part(object: string, key: string): string;
  object(original: string, members: readonly string[]): string;
  /** A list with each item changed. `alias` is free to name the item. */
  eachItem(list: string, alias: string, change: (item: string) => string): string;
  /** `value` is JSON, or an SQL null. */
  orElse(value: string, json: string): string;
}

/** What a record gets that has no value, as SQL. */
export function filler({ field, next }: ColumnPair, spelling: Spelling): string | undefined {
  const { auto, default: value } = field;
  if (auto)
    return {
      increment: undefined,
      uuid: spelling.uuid,
      created: spelling.now,
      updated: spelling.now,
      version: "1",
    }[auto];
  if (value === undefined) return undefined;
  if (isJsonColumn(next)) return textLiteral(JSON.stringify(toStoredJson(field, value)));
  if (next.type === "bytes")
    return spelling.bytes(Buffer.from(textOf(value), "base64").toString("hex"));
  return typeof value === "string"
    ? textLiteral(textOf(toStoredJson(field, value)))
    : textOf(value);
}

/** A column's old value in its new form, before any filler. Nothing where it is not kept. */
export function carried(
  pair: ColumnPair,
  spelling: Spelling,
  value = identifier(pair.old?.name ?? ""),
): string | undefined {
  const { old, next } = pair;
  const conversion = old && conversionOf(old, next, false);
  if (!old || conversion === undefined || conversion === "emptied") return undefined;
  return conversion === "same"
    ? reshaped(pair, value, spelling, 0)
    : spelling.convert(value, old, next, conversion);
}

/** Whether records that are there already must be given the filler where they have no value. */
export function needsFiller({ old, next }: ColumnPair, isInJson: boolean): boolean {
  const conversion = old && conversionOf(old, next, isInJson);
  return (
    conversion === undefined ||
    conversion === "emptied" ||
    (!next.optional && (old?.optional === true || conversion === "narrowed"))
  );
}

function hasChangedParts({ parts: { pairs, dropped } }: ColumnPair): boolean {
  const isChanged = (it: ColumnPair) =>
    (needsFiller(it, true) && it.field.default !== undefined) ||
    (it.old && (it.old.name !== it.next.name || conversionOf(it.old, it.next, true) !== "same")) ||
    hasChangedParts(it);
  return Object.keys(dropped).length > 0 || pairs.some(isChanged);
}

/** JSON with its objects built again from their new parts. */
function reshaped(pair: ColumnPair, json: string, spelling: Spelling, depth: number): string {
  if (!hasChangedParts(pair)) return json;
  const rebuilt = (object: string) => {
    const members = pair.parts.pairs.flatMap((part) => {
      const { old, next, field } = part;
      const kept =
        old && conversionOf(old, next, true) === "same"
          ? reshaped(part, spelling.part(object, old.name), spelling, depth + 1)
          : undefined;
      const fallback =
        needsFiller(part, true) && field.default !== undefined
          ? textLiteral(JSON.stringify(toStoredJson(field, field.default)))
          : undefined;
      const value = fallback === undefined ? kept : spelling.orElse(kept ?? "null", fallback);
      return value === undefined ? [] : [`${textLiteral(next.name)}, ${value}`];
    });
    return spelling.object(object, members);
  };
  return pair.next.list ? spelling.eachItem(json, `item${depth}`, rebuilt) : rebuilt(json);
}
