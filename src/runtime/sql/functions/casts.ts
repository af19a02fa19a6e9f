import { floatToDecimal, floatToText, roundToEven, toReal } from "../values/float.js";
import {
  parseBoolean,
  parseDouble,
  parseInteger,
  parseNumeric,
  parseUuid,
} from "../values/input.js";
import { int32, int64 } from "../values/integer.js";
import { decimalOf, fit, maxDigits, numeralOf, round } from "../values/numeric.js";
import { cast, scalar, type ScalarFunction } from "./define.js";

const total = { isTotal: true };
const widening = { isImplicit: true, isTotal: true };

/**
 * Makes a cast fail for NaN and the infinities, and for the hexadecimal, octal, binary and grouped
 * numerals that only some versions of PostgreSQL read.
 */
const plainNumeral = "pg_catalog.translate($1, 'nNxXoObB_', '#########')";

const narrow = (value: bigint) => BigInt(int32(value));

const toWholeNumbers = (
  [
    ["integer", "int4", narrow],
    ["bigint", "int8", int64],
  ] as const
).flatMap(([type, name, checked]) => [
  cast("numeric", type, (it) => checked(round(decimalOf(it)).units), { sql: `$1::${name}` }),
  cast("float", type, (it) => checked(BigInt(roundToEven(it))), { sql: `$1::${name}` }),
  cast("text", type, (it) => checked(parseInteger(it)), { sql: `${plainNumeral}::${name}` }),
]);

function checkModifiers(_?: string, precision?: string, scale?: string): string | undefined {
  const isWithin = (text: string | undefined, least: number) =>
    Number(text) >= least && Number(text) <= maxDigits;
  return isWithin(precision, 1) && isWithin(scale, 0)
    ? undefined
    : `A numeric has a precision from 1 to ${maxDigits}, and a scale from 0 to ${maxDigits}.`;
}

export const casts: ScalarFunction[] = [
  cast("integer", "bigint", (it) => it, widening),
  ...(["integer", "bigint"] as const).flatMap((type) => [
    cast(type, "numeric", String, widening),
    cast(type, "float", Number, widening),
    cast(type, "text", String, total),
  ]),
  cast("numeric", "float", parseDouble, { isImplicit: true }),
  cast("float", "numeric", (it) => numeralOf(floatToDecimal(it))),
  cast("bigint", "integer", narrow, { sql: "$1::int4" }),
  ...toWholeNumbers,
  cast("numeric", "text", String, total),
  cast("float", "text", floatToText, total),
  cast("text", "numeric", parseNumeric, { sql: `${plainNumeral}::numeric` }),
  cast("text", "float", parseDouble, { sql: `${plainNumeral}::float8` }),
  cast("boolean", "text", String, total),
  cast("text", "boolean", parseBoolean),
  cast("boolean", "integer", BigInt, { isTotal: true, sql: "$1::int4" }),
  cast("integer", "boolean", Boolean, { isTotal: true, sql: "$1 <> 0" }),
  cast("uuid", "text", String, total),
  cast("text", "uuid", parseUuid),
  scalar(
    "_numeric",
    ["numeric", "integer", "integer"],
    "numeric",
    (it, precision, scale) => numeralOf(fit(decimalOf(it), Number(precision), Number(scale))),
    {
      literals: [1, 2],
      check: checkModifiers,
      // The second argument is the type's modifier, as the catalog holds it.
      sql: "pg_catalog.numeric($1, ($2::int4 * 65536 + $3 + 4)::int4)",
    },
  ),
  scalar("_real", ["float"], "float", toReal, { sql: "$1::float4::text::float8" }),
];
