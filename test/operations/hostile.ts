import fc from "fast-check";

/** For each type of the fuzzed spec, values at its edges and just past them. */
const edges = {
  text: [
    "a",
    "b",
    " ",
    "%",
    "_",
    "\\",
    "'",
    '"',
    "a\0",
    "\ud800",
    "ß İ ﬁ",
    "😀😀😀",
    "\u0301",
    "a*b OR (",
    ":name",
    "$1",
    "?",
    "__proto__",
    "../../a",
    "x".repeat(9000),
  ],
  integer: [0, 1, 2, -1, 2 ** 31, 2 ** 53 - 1, -(2 ** 53 - 1), 2 ** 53, "7", "1e3"],
  number: [0.1, -0, 5e-324, 1.7976931348623157e308, -1.7976931348623157e308, "NaN", "Infinity"],
  digits: [
    "0",
    "-0.0",
    "1.50",
    "9223372036854775807",
    "-9223372036854775808",
    "9223372036854775808",
    "1e999",
    "1e-998",
    "9".repeat(1000),
  ],
  boolean: [true, false, "true"],
  date: ["2026-03-01", "0001-01-01", "9999-12-31", "0000-01-01", "2026-02-30", "infinity"],
  datetime: [
    "2026-03-01T10:00:00Z",
    "0001-01-01T00:00:00+23:59",
    "9999-12-31T23:59:59.999999Z",
    "9999-12-31T23:59:59-23:59",
    "2026-03-01T23:59:60Z",
  ],
  wall: ["2026-03-29T02:30:00", "0001-01-01 00:00", "9999-12-31T23:59:59.999999"],
  uuid: ["00000000-0000-0000-0000-000000000000", "FFFFFFFF-FFFF-FFFF-FFFF-FFFFFFFFFFFF"],
  other: ["a@b.c", "https://a.example/%", "AP8=", "AP"],
  json: [
    "null",
    "{}",
    '"\\u0000"',
    '{"\\ud800":1}',
    '{"__proto__":{"a":1}}',
    "1e400",
    "[".repeat(60) + "]".repeat(60),
    "[".repeat(9000),
  ],
  path: [
    "",
    ".",
    "-",
    "--name",
    "name.",
    "name.length",
    "constructor",
    "box_code.",
    "box_code.size",
    "box_code.size.width.x",
    "box_code.__proto__",
    "parts.name",
    "tags.0",
  ],
};

const among = (...kinds) => fc.constantFrom(...kinds.flatMap((kind) => edges[kind]));

export const anyText = fc.oneof(among("text", "path"), fc.string({ unit: "binary" }), fc.string());

export const anyScalar = fc.oneof(
  { arbitrary: among(...Object.keys(edges)), weight: 4 },
  anyText,
  fc.double({ noNaN: true, noDefaultInfinity: true }),
  fc.constant(null),
);

export const anyValue = fc.oneof(
  { arbitrary: anyScalar, weight: 4 },
  fc.array(anyScalar, { maxLength: 3 }),
  fc.jsonValue({ maxDepth: 3, stringUnit: "binary" }),
);

const kindsByName = [
  [/price|serial|other/, "digits"],
  [/made/, "date"],
  [/seen|sealed/, "datetime"],
  [/shift/, "wall"],
  [/token/, "uuid"],
  [/owner|link|photo/, "other"],
  [/extra/, "json"],
];

/** Mostly what gets past the check of a schema, since the code behind it is to be tried too. */
export function valueFor(name, schema) {
  return fc.oneof({ arbitrary: fitting(name, schema), weight: 9 }, anyValue);
}

function fitting(name, schema) {
  if (schema.enum) return fc.constantFrom(...schema.enum);
  if (schema.type === "array") return fc.array(valueFor(name, schema.items), { maxLength: 3 });
  if (schema.type === "object") return argumentsFor(schema);
  if (schema.type === "integer") return fc.oneof(fc.integer({ min: 1, max: 9 }), among("integer"));
  if (schema.type !== "string") return among(schema.type);
  const kind = kindsByName.find(([pattern]) => pattern.test(name))?.[1];
  return kind ? among(kind) : fc.oneof(fc.constantFrom("a", "b"), anyText);
}

/** The required arguments, and up to three others. */
export function argumentsFor({ properties = {}, required = [] }) {
  const names = Object.keys(properties);
  return fc
    .subarray(names, { maxLength: Math.min(3, names.length) })
    .chain((chosen) =>
      fc.record(
        Object.fromEntries(
          [...required, ...chosen].map((name) => [name, valueFor(name, properties[name])]),
        ),
      ),
    );
}

/** A text with a stretch of it replaced. */
export function mangled(text) {
  return fc
    .tuple(
      fc.nat(text.length),
      fc.nat(3),
      fc.oneof(anyText, fc.constantFrom("%", "%00", "%ED%A0%80", "/", "-")),
    )
    .map(([at, length, piece]) => text.slice(0, at) + piece + text.slice(at + length));
}
