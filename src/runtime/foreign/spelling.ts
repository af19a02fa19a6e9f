import { toColumn } from "../store/codec.js";
import type { SqlValue } from "../store/database.js";
import { type Field, isTemporal } from "../values/field.js";
import { type Json, textOf } from "../values/json.js";
import { clockOf } from "./meaning.js";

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
  if (isTemporal(field))
    return timeLike(sample ?? (field.type === "date" ? "" : " 00:00"), textOf(value));
  const words =
    field.type === "boolean" && truths.find((pair) => pair.includes(sample?.toLowerCase() ?? ""));
  if (!words || sample === undefined) return toColumn(field, value);
  const word = words[value ? 0 : 1] ?? "";
  if (sample === sample.toUpperCase()) return word.toUpperCase();
  return sample === sample.toLowerCase() ? word : word.replace(/./, (first) => first.toUpperCase());
}

function timeLike(sample: string, plain: string): SqlValue {
  const [day = "", time = "00:00:00"] = plain.replace("Z", "").split("T");
  const clock = clockOf(sample);
  if (clock) {
    const count = Date.parse(`${day}T${time}Z`) / clock.unitMs + clock.epoch;
    return clock.epoch === 0 ? BigInt(Math.floor(count)) : count;
  }
  const [, separator] = /([T ])\d\d?:\d\d/.exec(sample) ?? [];
  if (separator === undefined) return plain === day ? dayLike(sample, day) : plain;
  const hasOffset = /:\d\d(?:\.\d+)? ?(?:Z|[+-]\d\d(?::?\d\d)?)$/.test(sample);
  const offset = hasOffset ? (sample.endsWith("Z") ? "Z" : "+00:00") : "";
  return `${dayLike(sample, day)}${separator}${time}${offset}`;
}

/** Only in the spellings that read back as the same day, which `03/04/2026` would not. */
function dayLike(sample: string, day: string): string {
  const [spelled] = /^(?:\d{4}\/\d\d?\/\d\d?|\d\d?\.\d\d?\.\d{4})(?= |$)/.exec(sample) ?? [];
  if (spelled === undefined) return day;
  const parts = (/\b\d\b/.test(spelled) ? day.replaceAll("-0", "-") : day).split("-");
  return spelled.includes("/") ? parts.join("/") : parts.reverse().join(".");
}
