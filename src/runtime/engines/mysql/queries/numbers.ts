import { literal } from "../compiler.js";
import { failingIf } from "../failure.js";
import { decimalText, decimalType, maxWholeDigits } from "../values.js";
import { maxScale } from "../wire-values.js";
import { literalAt, unavailable, type Writer, type Writers, writersFor } from "./call.js";

/** A number past the type's digits gives a warning, which fails the statement. */
export const asDecimal = (value: string) => `cast(${value} as ${decimalType})`;

export const asDouble = (value: string) => `cast(${value} as double)`;

/** An unsigned column could not take part in a negative result. */
const widened = (value: string) => `cast(${value} as decimal(20))`;

/** Unlike a cast, this fails past 64 bits. */
export const asInteger = (value: string) => `(${value} div 1)`;

/** As in PostgreSQL, a quotient keeps 16 to 20 digits. A longer one would only cost tokens. */
export function roundedQuotient(value: string): string {
  const groups = `floor(log10(greatest(abs(${value}), 1e-30)) / 4)`;
  return asDecimal(`round(${value}, least(greatest(16 - 4 * ${groups}, 12), ${maxScale}))`);
}

export const quotient = (a: string, b: string) =>
  roundedQuotient(`(cast(${a} as decimal(65, ${maxScale})) / ${b})`);

/** A cast would lose the product's scale. */
const product = (a: string, b: string) =>
  failingIf(`abs(${a} * ${b}) >= 1e${maxWholeDigits}`, "outOfRange", `${a} * ${b}`);

/** PostgreSQL keeps 15 digits of a double, so that 0.1 + 0.2 becomes 0.3. */
const doubleAsDecimal = (value: string) =>
  `round(${asDecimal(value)}, least(14 - floor(log10(greatest(abs(${value}), 1e-30))), ${maxScale}))`;

/** Writes a function of a decimal for a double. */
const ofDouble = (write: Writer): Writer =>
  function (value, ...rest) {
    return write.call(this, doubleAsDecimal(value), ...rest);
  };

const within32Bits = (value: string) =>
  failingIf(`${value} not between -2147483648 and 2147483647`, "outOfRange", value);

const integers: Writers = Object.fromEntries(
  ["integer", "bigint"].flatMap((type): [string, Writer][] => [
    ...["+", "-", "*"].map((sign): [string, Writer] => [
      `${sign}(${type},${type})`,
      (a, b) => asInteger(`(${widened(a)} ${sign} ${b})`),
    ]),
    [`/(${type},${type})`, (a, b) => `(${widened(a)} div ${widened(b)})`],
    [`-(${type})`, (a) => asInteger(`(- ${widened(a)})`)],
    [`${type}::numeric`, widened],
    [`${type}::float`, asDouble],
    [`${type}::text`, (a) => `cast(${widened(a)} as char)`],
  ]),
);

const toPlaces = (name: string): Writer =>
  function (value, places) {
    if (places === undefined) return `${name}(${value}, 0)`;
    if (Number(this.literals[1]) > maxScale) unavailable(`more than ${maxScale} decimal places`);
    return `${name}(${asDecimal(value)}, ${places})`;
  };

const positive = (value: string) => failingIf(`${value} <= 0`, "invalidArgument", value);
const notNegative = (value: string) => failingIf(`${value} < 0`, "invalidArgument", value);
const withinOne = (value: string) => failingIf(`abs(${value}) > 1`, "invalidArgument", value);

/** A decimal goes through a double here, and keeps its 15 to 17 digits. */
const inexact: Readonly<Record<string, (a: string, b: string) => string>> = {
  ...Object.fromEntries(
    ["^", "power", "pow"].map((it) => [it, (a: string, b: string) => `pow(${a}, ${b})`]),
  ),
  sqrt: (x) => `sqrt(${notNegative(x)})`,
  exp: (x) => `exp(${x})`,
  ln: (x) => `ln(${positive(x)})`,
  log10: (x) => `log10(${positive(x)})`,
  log: (x) => `log10(${positive(x)})`,
};

const mathematics: Writers = {
  ...Object.fromEntries(
    Object.entries(inexact).flatMap(([name, write]): [string, Writer][] => {
      const id = (type: string) => `${name}(${write.length === 2 ? `${type},${type}` : type})`;
      return [
        [id("float"), write],
        [id("numeric"), (a, b) => asDecimal(write(a, b))],
      ];
    }),
  ),
  "log(numeric,numeric)": (base, x) =>
    asDecimal(`log10(${positive(x)}) / log10(${positive(base)})`),
  ...Object.fromEntries(
    ["sin", "cos", "tan", "atan", "atan2", "radians", "degrees"].map((name): [string, Writer] => [
      name,
      (...args) => `${name}(${args.join(", ")})`,
    ]),
  ),
  asin: (x) => `asin(${withinOne(x)})`,
  acos: (x) => `acos(${withinOne(x)})`,
  cbrt: (x) => `(sign(${x}) * pow(abs(${x}), 1e0 / 3))`,
  pi: () => literal(Math.PI),
  distance_km(lat1, lon1, lat2, lon2) {
    const haversine = (degrees: string) => `pow(sin(radians(${degrees}) / 2), 2)`;
    const square = `${haversine(`${lat2} - ${lat1}`)} + cos(radians(${lat1})) * cos(radians(${lat2})) * ${haversine(`${lon2} - ${lon1}`)}`;
    return `(2 * 6371.0088e0 * asin(sqrt(least(greatest(${square}, 0), 1))))`;
  },
};

const blank = "[ \\t-\\r]*";
const wholeNumeral = `^${blank}[+-]?[0-9]+${blank}\\z`;
const anyNumeral = `^${blank}[+-]?(?:[0-9]+[.]?[0-9]*|[.][0-9]+)(?:[eE][+-]?[0-9]+)?${blank}\\z`;

/** Without the `concat`, MySQL would cast the result by way of an integer. */
const trimmed = (text: string) => `concat(regexp_replace(${text}, ${literal("[ \\t-\\r]")}, ''))`;

/** Left alone, MySQL reads as much of a text as is a number, and the rest as nothing. */
function parsed(text: string, pattern: string, convert: (text: string) => string): string {
  return failingIf(
    `${text} not regexp ${literal(pattern)}`,
    "invalidNumber",
    convert(trimmed(text)),
  );
}

const toWhole = (text: string) => parsed(text, wholeNumeral, (it) => asInteger(asDecimal(it)));

const trueWords = "t|tr|tru|true|y|ye|yes|on|1";
const falseWords = "f|fa|fal|fals|false|n|no|of|off|0";

/** PostgreSQL writes an exponent with its sign and two digits, and does so from 0.0001 down. */
function doubleText(value: string): string {
  const text = `cast(${value} as char)`;
  const digits = `trim(leading '0' from substr(cast(abs(${value}) as char), 3))`;
  const exponent = `char_length(cast(abs(${value}) as char)) - char_length(${digits}) - 1`;
  const small = `concat(if(${value} < 0, '-', ''), trim(trailing '.' from concat(left(${digits}, 1), '.', substr(${digits}, 2))), 'e-', lpad(${exponent}, 2, '0'))`;
  return `if(abs(${value}) < 1e-4 and ${text} like '%0.0%' and ${text} not like '%e%', ${small}, replace(replace(${text}, 'e', 'e+'), '+-', '-'))`;
}

const casts: Writers = {
  "integer::bigint": (a) => a,
  "bigint::integer": within32Bits,
  "numeric::float": asDouble,
  "float::numeric": doubleAsDecimal,
  "numeric::integer": (a) => within32Bits(asInteger(`round(${a})`)),
  "numeric::bigint": (a) => asInteger(`round(${a})`),
  "float::integer": (a) => within32Bits(asInteger(asDecimal(`round(${a})`))),
  "float::bigint": (a) => asInteger(asDecimal(`round(${a})`)),
  "text::integer": (a) => within32Bits(toWhole(a)),
  "text::bigint": toWhole,
  "text::numeric": (a) => parsed(a, anyNumeral, asDecimal),
  "text::float": (a) => parsed(a, anyNumeral, asDouble),
  "numeric::text": decimalText,
  "float::text": doubleText,
  "boolean::text": (a) => `elt(${a} + 1, 'false', 'true')`,
  "text::boolean": (a) =>
    parsed(
      a,
      `(?i)^${blank}(?:${trueWords}|${falseWords})${blank}\\z`,
      (it) => `(${it} regexp '(?i)^(?:${trueWords})$')`,
    ),
  "boolean::integer": (a) => `(${a} + 0)`,
  "integer::boolean": (a) => `(${a} <> 0)`,
  "uuid::text": (a) => a,
  "text::uuid": (a) =>
    parsed(a, "(?i)^[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\\z", (it) => `lower(${it})`),
  _numeric(value) {
    const [precision, scale] = [Number(this.literals[1]), Number(this.literals[2])];
    const places = Math.min(scale, maxScale);
    const digits = Math.min(Math.max(precision - scale, 0), maxWholeDigits) + places;
    return `cast(${value} as decimal(${digits}, ${places}))`;
  },
  _real: (a) => asDouble(`cast(cast(${a} as float) as char)`),
};

/** `to_char` for the formats that `number-formats.ts` allows. */
const formatted: Writer = function (value) {
  const [, isCompact, before = "", after = ""] =
    /^(FM)?([\d,]+)(?:\.(\d+))?$/i.exec(literalAt(this, 1)) ?? [];
  const places = before.replaceAll(",", "");
  const rounded = `round(${asDecimal(value)}, ${after.length})`;
  const zeros = places.includes("0") ? places.length - places.indexOf("0") : 0;
  const kept = isCompact ? after.lastIndexOf("0") + 1 : after.length;
  const fraction = `substring_index(${rounded}, '.', -1)`;
  const decimals =
    after &&
    `concat(left(${fraction}, ${kept}), trim(trailing '0' from substr(${fraction}, ${kept + 1})))`;
  const hasZero = after === "" ? "true" : isCompact ? `${decimals} = ''` : "false";
  const whole = `if(abs(${rounded}) < 1 and not (${hasZero}), '', truncate(abs(${rounded}), 0))`;
  const padded = `lpad(${whole}, greatest(char_length(${whole}), ${zeros}), '0')`;
  // Each comma has so many characters after it, and is shown only with a digit before it.
  const commas = [...before.matchAll(/,/g)].map(({ index }) => before.length - index - 1).reverse();
  const grouped = commas.reduce(
    (text, at) =>
      `regexp_replace(${text}, '(?<=[0-9])(.{${at}})$', ${literal(this.server.isMariaDb ? ",\\1" : ",$1")})`,
    padded,
  );
  const sign = `if(${rounded} < 0, '-', '${isCompact ? "" : " "}')`;
  const start = isCompact
    ? `${sign}, ${grouped}`
    : `lpad(concat(${sign}, ${grouped}), ${before.length + 1}, ' ')`;
  const hashes = `${before}${after && `.${after}`}`.replace(/\d/g, "#");
  return `if(abs(${rounded}) >= 1${"0".repeat(places.length)}, concat(${sign}, '${hashes}'), concat(${start}${after && `, '.', ${decimals}`}))`;
};

export const numberWriters: Writers = {
  ...integers,
  ...mathematics,
  ...casts,
  ...writersFor(["+(numeric,numeric)", "+(float,float)"], (a, b) => `(${a} + ${b})`),
  ...writersFor(["-(numeric,numeric)", "-(float,float)"], (a, b) => `(${a} - ${b})`),
  ...writersFor(["-(numeric)", "-(float)"], (a) => `(- ${a})`),
  "*(numeric,numeric)": product,
  "*(float,float)": (a, b) => `(${a} * ${b})`,
  "/(numeric,numeric)": quotient,
  "/(float,float)": (a, b) => `(${a} / ${b})`,
  ...writersFor(["%", "mod"], (a, b) => `mod(${a}, ${b})`),
  div: (a, b) => `truncate(${quotient(`(${a} - mod(${a}, ${b}))`, b)}, 0)`,
  abs: (a) => `abs(${a})`,
  "sign(numeric)": (a) => `cast(sign(${a}) as decimal(1))`,
  "sign(float)": (a) => asDouble(`sign(${a})`),
  ...writersFor(["ceil(numeric)", "ceiling(numeric)"], (a) => `cast(ceil(${a}) as decimal(35))`),
  ...writersFor(["ceil(float)", "ceiling(float)"], (a) => asDouble(`ceil(${a})`)),
  "floor(numeric)": (a) => `cast(floor(${a}) as decimal(35))`,
  "floor(float)": (a) => asDouble(`floor(${a})`),
  "round(float)": (a) => asDouble(`round(${a})`),
  "trunc(float)": (a) => asDouble(`truncate(${a}, 0)`),
  "round(float,integer)": ofDouble(toPlaces("round")),
  "trunc(float,integer)": ofDouble(toPlaces("truncate")),
  "to_char(float,text)": ofDouble(formatted),
  round: toPlaces("round"),
  trunc: toPlaces("truncate"),
  ...writersFor(
    ["integer", "bigint", "numeric"].map((it) => `to_char(${it},text)`),
    formatted,
  ),
};
