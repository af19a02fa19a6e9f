import type { ColumnDefault, ColumnShape } from "../../../database/catalog/catalog.js";
import { parseDefault, type Syntax } from "../../../database/catalog/expressions.js";

export const syntax: Syntax = { brackets: "array" };

const shapes: readonly [RegExp, ColumnShape][] = [
  [/^(?:tinyint|bit)\(1\)/, { type: "boolean" }],
  [/^bigint/, { type: "bigint" }],
  [/^(?:(?:tiny|small|medium)?int|year|bit)\b/, { type: "integer" }],
  [/^(?:float|double)/, { type: "number" }],
  [/^(?:tiny|medium|long)?text/, { type: "string" }],
  [/^uuid/, { type: "uuid" }],
  // Only a `timestamp` is an instant. A `datetime` is whatever clock its writer had.
  [/^datetime/, { type: "datetime", zone: false }],
  [/^timestamp/, { type: "datetime" }],
  [/^date/, { type: "date" }],
  [/^json/, { type: "json" }],
  [
    /^(?:(?:tiny|medium|long)?blob|(?:var)?binary|geom|point|linestring|polygon|multi|vector)/,
    { type: "bytes" },
  ],
];

/** `declared` is a whole type, such as `decimal(10,2) unsigned`. */
export function shapeOf(declared: string): ColumnShape {
  const [size, scale = 0] =
    /^\w+\((\d+)(?:,(\d+))?\)/
      .exec(declared)
      ?.slice(1)
      .map((it) => Number(it ?? 0)) ?? [];
  if (declared.startsWith("enum(")) {
    const choices = [...declared.matchAll(/'((?:[^']|'')*)'/g)].map(([, it = ""]) =>
      unescaped(it.replaceAll("''", "'")),
    );
    // A blank string would be read as a missing value in an enum.
    return choices.some((it) => it.trim() === "")
      ? { type: "string" }
      : { type: "string", choices };
  }
  if (/^(?:var)?char/.test(declared)) return { type: "string", maxLength: size };
  if (declared.startsWith("decimal"))
    return scale === 0 && (size ?? 10) <= 15 ? { type: "integer" } : { type: "decimal", scale };
  return (
    shapes.find(([pattern]) => pattern.test(declared))?.[1] ?? {
      type: "string",
      lossReason: `is ${declared}, which is read as text`,
    }
  );
}

const escapes: Readonly<Record<string, string>> = { n: "\n", r: "\r", "0": "\0", Z: "\x1a" };

export function unescaped(text: string): string {
  return text.replace(/\\(.)/g, (_, it: string) => escapes[it] ?? it);
}

/** MySQL gives a constant without quotes, and flags an expression in `extra`. MariaDB gives both as SQL. */
export function defaultOf(
  given: string | undefined,
  extra: string,
  isMariaDb: boolean,
): ColumnDefault | undefined {
  if (extra.includes("auto_increment")) return { by: "increment" };
  if (given === undefined) return undefined;
  const [, bits] = /^b'([01]+)'$/.exec(given) ?? [];
  if (bits !== undefined) return { by: "constant", value: String(Number.parseInt(bits, 2)) };
  // A date of zeros stands for no value.
  if (/^'?0000-00-00/.test(given)) return { by: "expression" };
  if (/^uuid\(\)$/i.test(given)) return { by: "uuid" };
  if (!isMariaDb && !extra.includes("DEFAULT_GENERATED")) return { by: "constant", value: given };
  const parsed = parseDefault(given, syntax);
  return parsed?.by === "constant" ? { ...parsed, value: unescaped(parsed.value) } : parsed;
}
