import { memoized } from "../../common/memo.js";
import { translatePattern, UnsupportedPattern } from "../values/regex.js";
import { bounded } from "../values/text.js";
import { scalar, type ScalarFunction } from "./define.js";
import { boundedSql, replaceable, replaceableSql } from "./text-limits.js";

const compiled = memoized((key) => {
  const at = key.indexOf(" ");
  return new RegExp(translatePattern(key.slice(at + 1)).source, `su${key.slice(0, at)}`);
});

const regexOf = (pattern: string, flags = "") => compiled(`${flags} ${pattern}`);

function checkPattern(pattern = "", flags = "", needsExtent = false): string | undefined {
  if (!/^(?:g?i?|ig)$/.test(flags)) return "The flags of a regular expression are g and i.";
  // PostgreSQL takes these for any letter then.
  if (flags.includes("i") && /\[:(?:lower|upper):\]/.test(pattern))
    return "When case is ignored, write [:alpha:].";
  try {
    return translatePattern(pattern).hasOneExtent || !needsExtent
      ? undefined
      : "To replace or extract, a regular expression cannot have |, a repeated group or a lazy quantifier.";
  } catch (error) {
    if (error instanceof UnsupportedPattern) return error.message;
    throw error;
  }
}

const matching = (name: string, flags: string, sql?: string) =>
  scalar(name, ["text", "text"], "boolean", (text, it) => regexOf(it, flags).test(text), {
    isSlow: true,
    literals: [1],
    check: (_, pattern) => checkPattern(pattern, flags),
    ...(sql !== undefined && { sql }),
  });

function replace(text: string, pattern: string, replacement: string, flags = ""): string {
  const template = replacement.replace(/\\[1-9&\\]|\$/g, (it) =>
    it === "$" ? "$$" : it === "\\\\" ? "\\" : it === "\\&" ? "$&" : `$0${it.slice(1)}`,
  );
  return bounded(replaceable(text, replacement).replace(regexOf(pattern, flags), template));
}

/** Counts a pattern's capturing groups. The added empty alternative makes it match any text. */
export function countGroups(pattern: string): number {
  return (new RegExp(`${translatePattern(pattern).source}|`, "u").exec("")?.length ?? 1) - 1;
}

function checkReplacement(_?: string, pattern = "", replacement = "", flags = "") {
  const problem = checkPattern(pattern, flags, true);
  if (problem !== undefined) return problem;
  const groups = countGroups(pattern);
  const used = replacement.match(/\\./g)?.filter((it) => Number(it.slice(1)) > groups) ?? [];
  return used.length > 0 ? `The regular expression has no group ${used[0]}.` : undefined;
}

const replacing = (more: string) => ({
  isSlow: true,
  check: checkReplacement,
  sql: boundedSql(`pg_catalog.regexp_replace(${replaceableSql("$1", "$3")}, $2, $3${more})`),
});

export const regexFunctions: ScalarFunction[] = [
  matching("~", ""),
  matching("~*", "i"),
  matching("regexp_like", "", "$1 ~ $2"),
  scalar(
    "substring",
    ["text", "text"],
    "text",
    (text, pattern) => {
      const match = regexOf(pattern).exec(text);
      return match && (match[1] ?? match[0]);
    },
    {
      isSlow: true,
      mayGiveNull: true,
      literals: [1],
      check: (_, pattern) => checkPattern(pattern, "", true),
    },
  ),
  scalar("regexp_replace", ["text", "text", "text"], "text", replace, {
    ...replacing(""),
    literals: [1, 2],
  }),
  scalar("regexp_replace", ["text", "text", "text", "text"], "text", replace, {
    ...replacing(", $4"),
    literals: [1, 2, 3],
  }),
];
