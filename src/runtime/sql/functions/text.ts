import { createHash } from "node:crypto";
import { maxTextLength } from "../types.js";
import { int32 } from "../values/integer.js";
import { initcap, lower, upper } from "../values/letter-case.js";
import {
  bounded,
  characterOf,
  join,
  lengthOf,
  overlay,
  pad,
  slice,
  splitPart,
  substring,
  translate,
  trim,
} from "../values/text.js";
import { nullAware, scalar, type ScalarFunction } from "./define.js";
import {
  boundedSql,
  replaceable,
  replaceableSql,
  searchTerm,
  searchTermSql,
} from "./text-limits.js";

const total = { isTotal: true };

const present = (parts: (string | null)[]) => parts.filter((it) => it !== null);

const joining = [
  scalar("||", ["text", "text"], "text", (a, b) => bounded(a + b), { sql: boundedSql("$1 || $2") }),
  nullAware("concat", ["text"], "text", (...parts) => join(present(parts), ""), {
    isVariadic: true,
    sql: boundedSql("pg_catalog.concat($*)"),
  }),
  nullAware(
    "concat_ws",
    ["text", "text"],
    "text",
    (separator, ...parts) => (separator === null ? null : join(present(parts), separator)),
    { isVariadic: true, sql: boundedSql("pg_catalog.concat_ws($*)") },
  ),
];

const measuring = [
  ...["length", "char_length", "character_length"].map((name) =>
    scalar(name, ["text"], "integer", (it) => BigInt(lengthOf(it)), total),
  ),
  scalar("octet_length", ["text"], "integer", (it) => BigInt(Buffer.byteLength(it)), total),
  scalar("ascii", ["text"], "integer", (it) => BigInt(it.codePointAt(0) ?? 0), total),
  scalar("starts_with", ["text", "text"], "boolean", (it, start) => it.startsWith(start), total),
  ...["strpos", "position"].map((name) =>
    scalar(
      name,
      ["text", "text"],
      "integer",
      (text, part) => {
        const at = text.indexOf(searchTerm(part));
        return at < 0 ? 0n : BigInt(lengthOf(text.slice(0, at)) + 1);
      },
      { sql: `pg_catalog.strpos($1, ${searchTermSql("$2")})` },
    ),
  ),
];

const cutting = [
  ...(
    [
      ["btrim", "both"],
      ["ltrim", "start"],
      ["rtrim", "end"],
    ] as const
  ).flatMap(([name, side]) => [
    scalar(name, ["text"], "text", (text) => trim(text, " ", side), total),
    scalar(name, ["text", "text"], "text", (text, set) => trim(text, searchTerm(set), side), {
      sql: `pg_catalog.${name}($1, ${searchTermSql("$2")})`,
    }),
  ]),
  ...["substr", "substring"].flatMap((name) => [
    scalar(name, ["text", "integer"], "text", (text, start) => substring(text, int32(start)), {
      sql: "pg_catalog.substr($1, $2::int4)",
    }),
    scalar(
      name,
      ["text", "integer", "integer"],
      "text",
      (text, start, count) => substring(text, int32(start), int32(count)),
      { sql: "pg_catalog.substr($1, $2::int4, $3::int4)" },
    ),
  ]),
  scalar("left", ["text", "integer"], "text", (text, count) => slice(text, 0, int32(count)), {
    sql: "pg_catalog.left($1, $2::int4)",
  }),
  scalar(
    "right",
    ["text", "integer"],
    "text",
    (text, count) => (count === 0n ? "" : slice(text, int32(BigInt(-int32(count))))),
    // PostgreSQL negates the count without a check, so the least integer must not reach it.
    { sql: "pg_catalog.right($1, -(- $2::int8)::int4)" },
  ),
  scalar(
    "split_part",
    ["text", "text", "integer"],
    "text",
    (text, separator, position) => splitPart(text, searchTerm(separator), int32(position)),
    { sql: `pg_catalog.split_part($1, ${searchTermSql("$2")}, $3::int4)` },
  ),
];

/** A count is capped just above the limit, so that the call still fails but builds no huge text. */
const cappedCount = `pg_catalog.int4smaller($2::int4, ${maxTextLength + 1})`;

const growing = [
  ...(
    [
      ["lpad", "start"],
      ["rpad", "end"],
    ] as const
  ).flatMap(([name, side]) => [
    scalar(name, ["text", "integer"], "text", (text, size) => pad(text, int32(size), " ", side), {
      sql: boundedSql(`pg_catalog.${name}($1, ${cappedCount}, ' ')`),
    }),
    scalar(
      name,
      ["text", "integer", "text"],
      "text",
      (text, size, fill) => pad(text, int32(size), fill, side),
      { sql: boundedSql(`pg_catalog.${name}($1, ${cappedCount}, $3)`) },
    ),
  ]),
  scalar(
    "repeat",
    ["text", "integer"],
    "text",
    (text, times) => {
      const count = Math.max(int32(times), 0);
      return bounded(text, Math.floor(maxTextLength / (count || 1))).repeat(count);
    },
    {
      sql: `pg_catalog.repeat(${boundedSql("$1", `${maxTextLength} / greatest($2::int4, 1)`)}, ${cappedCount})`,
    },
  ),
  scalar(
    "replace",
    ["text", "text", "text"],
    "text",
    (text, from, to) => {
      const checked = replaceable(text, to);
      return join(from === "" ? [checked] : checked.split(searchTerm(from)), to);
    },
    {
      sql: boundedSql(
        `pg_catalog.replace(${replaceableSql("$1", "$3")}, ${searchTermSql("$2")}, $3)`,
      ),
    },
  ),
  scalar(
    "overlay",
    ["text", "text", "integer"],
    "text",
    (text, placed, start) => overlay(text, placed, int32(start), lengthOf(placed)),
    { sql: boundedSql("pg_catalog.overlay($1, $2, $3::int4)") },
  ),
  scalar(
    "overlay",
    ["text", "text", "integer", "integer"],
    "text",
    (text, placed, start, count) => overlay(text, placed, int32(start), int32(count)),
    { sql: boundedSql("pg_catalog.overlay($1, $2, $3::int4, $4::int4)") },
  ),
];

const mapping = [
  ...Object.entries({
    lower,
    upper,
    initcap,
    reverse: (text: string) => Array.from(text).reverse().join(""),
    md5: (text: string) => createHash("md5").update(text).digest("hex"),
  }).map(([name, compute]) => scalar(name, ["text"], "text", compute, total)),
  scalar(
    "translate",
    ["text", "text", "text"],
    "text",
    (text, from, to) => translate(text, searchTerm(from), searchTerm(to)),
    { sql: `pg_catalog.translate($1, ${searchTermSql("$2")}, ${searchTermSql("$3")})` },
  ),
  scalar("chr", ["integer"], "text", (code) => characterOf(int32(code)), {
    sql: "pg_catalog.chr($1::int4)",
  }),
];

export const textFunctions: ScalarFunction[] = [
  ...joining,
  ...measuring,
  ...cutting,
  ...growing,
  ...mapping,
];
