import { toColumn } from "../query/codec.js";
import type { SqlValue } from "../query/database.js";
import { type Field, isTemporal } from "../values/field.js";
import { type Json, textOf } from "../values/json.js";
import { clockOf } from "./coerce.js";

const truths = [
  ["true", "false"],
  ["t", "f"],
  ["yes", "no"],
  ["y", "n"],
  ["on", "off"],
];

/** A value as the column's owner writes such values, going by one of theirs, so that it can read ours. */
export function spelledLike(sample: string | undefined, field: Field, value: Json): SqlValue {
  if (field.list) return toColumn(field, value);
  if (isTemporal(field)) {
    const usual = (field.dateOrder ? "11/11/2000" : "") + (field.type === "date" ? "" : " 00:00");
    return timeLike(sample ?? usual, textOf(value), field);
  }
  const words =
    field.type === "boolean" && truths.find((pair) => pair.includes(sample?.toLowerCase() ?? ""));
  if (!words || sample === undefined) return toColumn(field, value);
  const word = words[value ? 0 : 1] ?? "";
  if (sample === sample.toUpperCase()) return word.toUpperCase();
  return sample === sample.toLowerCase() ? word : word.replace(/./, (first) => first.toUpperCase());
}

function timeLike(sample: string, plain: string, field: Field): SqlValue {
  const [day = "", time = "00:00:00"] = plain.replace("Z", "").split("T");
  const clock = clockOf(sample);
  if (clock) {
    const count = Date.parse(`${day}T${time}Z`) / clock.unitMs + clock.epoch;
    return clock.epoch === 0 ? BigInt(Math.floor(count)) : count;
  }
  const [, separator] = /([T ])\d\d?:\d\d/.exec(sample) ?? [];
  const spelled = dayLike(sample, day, field);
  if (separator === undefined && plain === day) return spelled;
  if (separator === undefined)
    return field.dateOrder && spelled !== day ? `${spelled} ${time}` : plain;
  const hasOffset = /:\d\d(?:\.\d+)? ?(?:Z|[+-]\d\d(?::?\d\d)?)$/.test(sample);
  const offset = hasOffset ? (sample.endsWith("Z") ? "Z" : "+00:00") : "";
  return `${spelled}${separator}${time}${offset}`;
}

/** Only in the spellings that read back as the same day, which `03/04/2026` does only by a `dateOrder`. */
function dayLike(sample: string, day: string, { dateOrder }: Field): string {
  const [spelled, mark] =
    /^(?:\d{4}\/\d\d?\/\d\d?|\d\d?([-/.])\d\d?\1\d{4})(?=[ T,]|$)/.exec(sample) ?? [];
  if (spelled === undefined || (mark !== undefined && mark !== "." && !dateOrder)) return day;
  const [year, month, date] = (/\b\d\b/.test(spelled) ? day.replaceAll("-0", "-") : day).split("-");
  if (mark === undefined) return [year, month, date].join("/");
  return (dateOrder === "mdy" ? [month, date, year] : [date, month, year]).join(mark);
}
