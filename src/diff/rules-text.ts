import { type Json, parseExactJson } from "../runtime/values/json.js";
import { splitPath } from "../runtime/values/paths.js";

// A surface stores rules as readable text. These functions parse that text, in both surface
// formats.

export interface Condition {
  readonly path: string;
  readonly operator: string;
  readonly value: Json | undefined;
}

export interface Grant {
  readonly can: readonly string[];
  readonly where: readonly Condition[];
  readonly hide: readonly string[];
}

const jsonString = /("(?:[^"\\]|\\.)*")/;

/** Replaces a pattern wherever it is not inside a value's quotes. */
export function replaceUnquoted(
  text: string,
  pattern: RegExp,
  replace: (found: string) => string,
): string {
  return text
    .split(jsonString)
    .map((part, at) => (at % 2 === 0 ? part.replace(pattern, replace) : part))
    .join("");
}

function partsOf(text: string, separator: RegExp): string[] {
  return text === "" ? [] : replaceUnquoted(text, separator, () => "\n").split("\n");
}

/** Parses a grant's key, such as `agent.ticket`. A role's name may have dots, and an entity's may not. */
export function parseGrantKey(key: string): { role: string; entity: string } {
  const names = splitPath(key);
  return { role: names.slice(0, -1).join("."), entity: names.at(-1) ?? key };
}

/** Parses text such as `status eq "open" and team eq {"claim":"team"}`. */
export function parseConditions(text = ""): Condition[] {
  return partsOf(text, / and /g).map((part) => {
    const [path = "", operator = "", ...value] = part.split(" ");
    return { path, operator, value: parseExactJson(value.join(" ")) ?? part };
  });
}

/** Parses text such as `read, update; where team eq 1; without salary`. */
export function parseGrant(text = ""): Grant {
  const [can = "", ...clauses] = partsOf(text, /; /g);
  const clause = (start: string) =>
    clauses.find((it) => it.startsWith(start))?.slice(start.length) ?? "";
  return {
    can: partsOf(can, /, /g),
    where: parseConditions(clause("where ")),
    hide: partsOf(clause("without "), /, /g),
  };
}

/** Parses text such as `author = the caller, status = "open"` into a map by field. */
export function parseAssignments(text = ""): Map<string, string> {
  return new Map(
    partsOf(text, /, /g).map((part) => {
      const [field = "", ...value] = part.split(" = ");
      return [field, value.join(" = ")];
    }),
  );
}
