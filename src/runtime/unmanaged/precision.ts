import type { UnmanagedColumn } from "../query/unmanaged-column.js";
import { formatCount } from "../text/wording.js";
import { decimalKey, normalizeDecimal } from "../values/decimal.js";
import { type Field, isTemporal } from "../values/field.js";
import { type Json, textOf } from "../values/json.js";
import { coerce, epochFormatOf } from "./coerce.js";
import { formatLike } from "./stored-format.js";

/** What a column's type keeps of a value. The database rounds or drops the rest without an error. */
export type Precision =
  | { readonly of: "day" }
  /** A number's `places` are negative if it is rounded to tens or more. */
  | { readonly of: "time" | "number"; readonly places: number }
  | { readonly of: "float"; readonly round: (value: number) => number };

const hasDigits = (text = "") => /[1-9]/.test(text);

function lossOf(field: Field, precision: Precision, text: string): string | undefined {
  if (precision.of === "day")
    return hasDigits(/\d[T ]([\d:.]+)/i.exec(text)?.[1]) ? "keeps no time of day" : undefined;
  if (precision.of === "time") {
    const { places } = precision;
    const [fraction] = /(?<=:\d\d\.)\d+|(?<=\.)\d+(?= ?s)/i.exec(text) ?? [];
    if (!hasDigits(fraction?.slice(places))) return undefined;
    return places === 0 ? "keeps only whole seconds" : `keeps only ${placesOf(places)} of a second`;
  }
  const numeral = normalizeDecimal(text.trim());
  if (numeral === undefined) return undefined;
  const [whole = "", fraction = ""] = numeral.split(".");
  if (precision.of === "float") {
    const digits = (whole + fraction).replace(/^-?0*/, "").replace(/(?<!0)0+$/, "").length;
    const kept = precision.round(Number(numeral)).toPrecision(Math.min(digits || 1, 100));
    // A `number` promises no exact digits.
    const isKept = field.type === "number" || decimalKey(kept) === decimalKey(numeral);
    return isKept ? undefined : "keeps fewer digits";
  }
  const { places } = precision;
  if (!hasDigits(places < 0 ? whole.slice(places) + fraction : fraction.slice(places)))
    return undefined;
  if (places < 0) return `keeps only multiples of 1${"0".repeat(-places)}`;
  return places === 0 ? "keeps only whole numbers" : `keeps only ${placesOf(places)}`;
}

const placesOf = (count: number) => formatCount(count, "decimal place");

/** A count since 1970 has a smallest unit, and outside its range it would be read in another one. */
function lossAsCount(field: Field, sample: string | undefined, value: Json): string | undefined {
  if (field.list || !isTemporal(field)) return undefined;
  if (!field.timeFormat && !epochFormatOf(sample ?? "")) return undefined;
  const stored = formatLike(sample, field, value);
  const read = stored === null ? undefined : coerce(field, stored);
  if (read === value) return undefined;
  if (textOf(read ?? "").slice(0, 10) !== textOf(value).slice(0, 10))
    return "holds times as numbers, and this one would be read as another time";
  const isInSeconds = epochFormatOf(String(stored), field)?.unitMs === 1000;
  return lossOf(field, { of: "time", places: isInSeconds ? 0 : 3 }, textOf(value));
}

/** Builds a column's `loses`. `sample` is a value of the column that decides how times are written. */
export function lossTest(
  field: Field,
  precision: Precision | undefined,
  sample: string | undefined,
): UnmanagedColumn["loses"] {
  if (!precision && !isTemporal(field)) return undefined;
  return (value) => {
    const items = Array.isArray(value) ? value : [value];
    const losses = precision ? items.map((it) => lossOf(field, precision, textOf(it))) : [];
    return lossAsCount(field, sample, value) ?? losses.find((it) => it !== undefined);
  };
}

/** Drops the places that a column lacks. The database would round them, perhaps into the future. */
export function cutTime(time: string, places: number): string {
  return time.replace(/\.\d+/, (fraction) => fraction.slice(0, places && places + 1));
}
