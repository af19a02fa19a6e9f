import { type Decimal, numeralOf, round } from "../values/numeric.js";
import { scalar, type ScalarFunction } from "./define.js";
import { toDecimal } from "./numbers.js";

const layout = /^(FM)?([90](?:,?[90]){0,30})(?:\.([90]{1,10}))?$/i;

function formatNumber(value: Decimal, format: string): string {
  const [, isCompact, before = "", after = ""] = layout.exec(format) ?? [];
  const rounded = round(value, after.length);
  const [digits = "", fraction = ""] = numeralOf(rounded).replace("-", "").split(".");
  const sign = rounded.units < 0n ? "-" : isCompact ? "" : " ";
  const places = before.replaceAll(",", "");
  if (digits.length > places.length) return sign + format.replace(/^FM/i, "").replace(/\d/g, "#");
  // Zeros are written from the first 0 of the format on. Without one, 0.5 is written as .5.
  const padded = places.includes("0") ? places.length - places.indexOf("0") : 0;
  const kept = isCompact ? after.lastIndexOf("0") + 1 : after.length;
  const decimals = fraction.replace(/0+$/, "").padEnd(kept, "0");
  const hasZero = after === "" || (isCompact && decimals === "");
  const shown = Array.from((digits === "0" && !hasZero ? "" : digits).padStart(padded, "0"));
  const grouped = Array.from(before).reduceRight(
    (text, mark) => (shown.length === 0 ? text : (mark === "," ? mark : shown.pop()) + text),
    "",
  );
  const text = sign + grouped;
  return (isCompact ? text : text.padStart(before.length + 1)) + (after && `.${decimals}`);
}

const check = (_?: string, format = "9") =>
  layout.test(format)
    ? undefined
    : "A number's format has 9, 0, commas and a point, after an optional FM: FM9,990.00. Add other text with ||.";

export const numberFormatFunctions: ScalarFunction[] = (
  ["integer", "bigint", "numeric", "float"] as const
).map((type) =>
  scalar(
    "to_char",
    [type, "text"],
    "text",
    (value, format) => formatNumber(toDecimal(value), format),
    { literals: [1], check, sql: "pg_catalog.to_char($1::numeric, $2)" },
  ),
);
