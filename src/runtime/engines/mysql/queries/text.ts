import { countGroups } from "../../../sql/functions/regex.js";
import { maxTextLength } from "../../../sql/types.js";
import { translatePattern } from "../../../sql/values/regex.js";
import { literal } from "../compiler.js";
import { failingIf } from "../failure.js";
import { itemsOf, recased } from "../values.js";
import {
  literalAt,
  type Site,
  unavailable,
  type Writer,
  type Writers,
  writersFor,
} from "./call.js";

/** A longer text gives a warning, which fails the statement. */
export const bounded = (text: string) => `cast(${text} as char(${maxTextLength}))`;

const signed = (count: string) => `cast(${count} as signed)`;

/** A count is capped just above the limit, so that the call still fails but builds no huge text. */
const capped = (count: string) => `least(greatest(${count}, 0), ${maxTextLength + 1})`;

const exact = ({ server }: Site, text: string) =>
  `(convert(${text} using utf8mb4) collate ${server.collation})`;

const substring: Writer = function (text, start, count) {
  if (count === undefined) return `substr(${text}, greatest(${start}, 1))`;
  const length = `${count} + least(${signed(start)} - 1, 0)`;
  return failingIf(
    `${count} < 0`,
    "invalidArgument",
    `substr(${text}, greatest(${start}, 1), ${length})`,
  );
};

const padding =
  (name: string): Writer =>
  (text, size, fill = "' '") =>
    fill === "' '"
      ? bounded(`${name}(${text}, ${capped(size)}, ' ')`)
      : bounded(
          `if(${fill} = '', left(${text}, ${capped(size)}), ${name}(${text}, ${capped(size)}, ${fill}))`,
        );

const like = (text: string, pattern: string) => `(${text} like ${pattern} escape ${literal("\\")})`;

const characterClass = (characters: string) =>
  `[${Array.from(characters, (it) => `\\x{${it.codePointAt(0)?.toString(16)}}`).join("")}]`;

const trimming = (side: "both" | "leading" | "trailing"): Writer =>
  function (text, set) {
    if (set === undefined) return `trim(${side} ' ' from ${text})`;
    const characters = this.literals[1];
    if (typeof characters !== "string")
      return characters === null ? "null" : unavailable("trim of characters that vary");
    if (characters === "") return text;
    const some = `${characterClass(characters)}+`;
    const pattern = { both: `^${some}|${some}\\z`, leading: `^${some}`, trailing: `${some}\\z` }[
      side
    ];
    return `regexp_replace(${text}, ${literal(pattern)}, '')`;
  };

const group = ({ server }: Site, number: number) =>
  server.isMariaDb ? `\\${number}` : `$${number}`;

/** Stands between the parts of a text. It is a noncharacter, so no real text has it. */
const mark = "\uFDD0";

/** Changes each part of a text that starts at a match of the pattern. */
function eachPart(
  site: Site,
  text: string,
  start: string,
  change: (part: string) => string,
): string {
  const marked = `regexp_replace(${text}, ${literal(`(?s)(${start})`)}, ${literal(mark + group(site, 1))})`;
  const list = `concat('[', replace(${exact(site, `json_quote(${marked})`)}, '${mark}', '","'), ']')`;
  // The text may hold such a subquery itself, whose name must differ.
  const alias = `_mcpgen_p${text.length}`;
  const joined = `group_concat(${change(exact(site, `${alias}.value`))} order by ${alias}.place separator '')`;
  // MySQL takes no subquery inside a `json_table`, and MariaDB no outer row inside a subquery in `from`.
  const parts = site.server.isMariaDb
    ? itemsOf(list, alias, "text")
    : `(select ${list} as list limit 1) as ${alias}_text, ${itemsOf(`${alias}_text.list`, alias, "text")}`;
  return `(select ${joined} from ${parts})`;
}

/** Rewrites a pattern from JavaScript's syntax to what ICU and PCRE share. */
function patternOf(site: Site, flags = ""): string {
  const source = translatePattern(literalAt(site, 1))
    .source.replace(/\\u\{(\w+)\}|\\u(\w{4})/g, "\\x{$1$2}")
    .replaceAll("$", "\\z")
    .replaceAll("\\p{Alphabetic}", "\\p{L}\\p{Nl}")
    .replace(/\\p\{(L|U)\w+case\}/g, (_, first) => (first === "L" ? "\\p{Ll}" : "\\p{Lu}"));
  return `(?${flags.includes("i") ? "si" : "s-i"}:${source})`;
}

const groupCount = (site: Site) => countGroups(literalAt(site, 1));

const matching = (flags: string): Writer =>
  function (text) {
    return `(${text} regexp ${literal(patternOf(this, flags))})`;
  };

const replacing: Writer = function (text) {
  const [given, flags, groups] = [literalAt(this, 2), literalAt(this, 3), groupCount(this)];
  const special = this.server.isMariaDb ? /\\/ : /[\\$]/;
  // The whole match is made the first group, and the rest of the text the last.
  const replacement = given.replace(/\\[1-9&\\]|[\\$]/g, (it) => {
    if (/^\\[1-9&]/.test(it)) return group(this, it === "\\&" ? 1 : Number(it.slice(1)) + 1);
    return special.test(it) ? `\\${it.charAt(0)}` : it;
  });
  const matchesNothing = new RegExp(translatePattern(literalAt(this, 1)).source, "gsu");
  const isEmpty = ["", "a 1"].some((it) =>
    [...it.matchAll(matchesNothing)].some(([match]) => match === ""),
  );
  if (groups > 7 || (isEmpty && given !== ""))
    unavailable("replacement for such a regular expression");
  const [rest, restored] = flags.includes("g") ? ["", ""] : ["((?s:.*))", group(this, groups + 2)];
  const pattern = literal(`(${patternOf(this, flags)})${rest}`);
  return bounded(`regexp_replace(${text}, ${pattern}, ${literal(replacement + restored)})`);
};

export const textWriters: Writers = {
  "||": (a, b) => bounded(`concat(${a}, ${b})`),
  concat: (...parts) => bounded(`concat_ws('', ${parts.join(", ")})`),
  concat_ws: (...parts) => bounded(`concat_ws(${parts.join(", ")})`),
  ...writersFor(["length", "char_length", "character_length"], (text) => `char_length(${text})`),
  octet_length: (text) => `length(${text})`,
  ascii: (text) => `ord(convert(${text} using utf32))`,
  starts_with: (text, start) => `(locate(${start}, ${text}) = 1)`,
  ...writersFor(["strpos", "position"], (text, part) => `locate(${part}, ${text})`),
  btrim: trimming("both"),
  ltrim: trimming("leading"),
  rtrim: trimming("trailing"),
  ...writersFor(["substr", "substring"], substring),
  ...Object.fromEntries(
    ["left", "right"].map((name): [string, Writer] => [
      name,
      function (text, count) {
        const fromEnd = `if(${count} < 0, char_length(${text}) + ${signed(count)}, ${count})`;
        return `${name}(${text}, ${Number(this.literals[1]) >= 0 ? count : fromEnd})`;
      },
    ]),
  ),
  split_part(text, separator, position) {
    const padded = `concat(${separator}, ${text}, ${separator})`;
    // Past the last part, what is left holds no further separator.
    const cut = (count: string, side: 1 | -1) =>
      `substring_index(substring_index(${padded}, ${separator}, ${signed(count)} + ${side}), ${separator}, ${-side})`;
    const part = `if(${separator} = '', if(abs(${position}) = 1, ${text}, left(${text}, 0)), if(${position} > 0, ${cut(position, 1)}, ${cut(position, -1)}))`;
    return failingIf(`${position} = 0`, "invalidArgument", part);
  },
  lpad: padding("lpad"),
  rpad: padding("rpad"),
  repeat: (text, times) => bounded(`repeat(${text}, ${capped(times)})`),
  // MariaDB overlooks a null replacement where it finds nothing to replace.
  replace: (text, from, to) => bounded(`if(${to} is null, null, replace(${text}, ${from}, ${to}))`),
  overlay(text, placed, start, count = `char_length(${placed})`) {
    const rest = `substr(${text}, greatest(${signed(start)} + ${count}, 1))`;
    return failingIf(
      `${start} < 1`,
      "invalidArgument",
      bounded(`concat(left(${text}, ${start} - 1), ${placed}, ${rest})`),
    );
  },
  lower: (text) => recased("lower", text),
  upper: (text) => recased("upper", text),
  reverse: (text) => `reverse(${text})`,
  initcap(text) {
    const start = "(?<![\\p{L}\\p{Nd}])[\\p{L}\\p{Nd}]";
    return eachPart(
      this,
      text,
      start,
      (it) => `concat(upper(left(${it}, 1)), lower(substr(${it}, 2)))`,
    );
  },
  md5(text) {
    // MySQL 9.6 has moved it to a component.
    return this.server.isMariaDb ? `md5(${text})` : unavailable("md5");
  },
  translate(text, from, to) {
    const changed = (it: string) =>
      `if(${it} <> '' and locate(${it}, ${from}) > 0, substr(${to}, locate(${it}, ${from}), 1), ${it})`;
    return `if(${from} is null or ${to} is null, null, ${eachPart(this, text, ".", changed)})`;
  },
  chr(code) {
    const isInvalid = `${code} not between 1 and 1114111 or ${code} between 55296 and 57343`;
    return failingIf(
      isInvalid,
      "invalidArgument",
      `if(${code} is null, null, ${exact(this, `char(${code} using utf32)`)})`,
    );
  },
  "~~": like,
  "~~*": (text, pattern) => like(recased("lower", text), recased("lower", pattern)),
  "~": matching(""),
  "~*": matching("i"),
  regexp_like: matching(""),
  regexp_replace: replacing,
  "substring(text,text)"(text) {
    const pattern = patternOf(this);
    const whole = literal(`^(?s:.*?)(${pattern})(?s:.*)`);
    const part = literal(group(this, groupCount(this) > 0 ? 2 : 1));
    return `if(${text} regexp ${literal(pattern)}, regexp_replace(${text}, ${whole}, ${part}), null)`;
  },
};
