import { code } from "../../diagnostics/diagnostic.js";
import { fail, type Place, type SchemaFile } from "./syntax.js";

const patterns = {
  space: /[^\S\n]+|\/\/(?!\/).*/y,
  comment: /\/\/\/.*|\/\*[^]*?\*\//y,
  break: /\n/y,
  string: /"[^"\\\n]*(?:\\.[^"\\\n]*)*"/y,
  number: /-?\d+(?:\.\d+)?(?![\p{L}\p{N}_])/uy,
  name: /[\p{L}\p{N}_][\p{L}\p{M}\p{N}_-]*/uy,
  mark: /@@?|[{}()[\],.:=?]/y,
};

const kinds = ["space", "comment", "break", "string", "number", "name", "mark"] as const;

export interface Token {
  readonly kind: Exclude<(typeof kinds)[number], "space"> | "end";
  readonly text: string;
  readonly place: Place;
}

/** Returns the token at or after an offset. */
export function tokenAt(file: SchemaFile, offset: number): Token {
  const place = { file, offset };
  if (offset >= file.text.length) return { kind: "end", text: "", place };
  for (const kind of kinds) {
    patterns[kind].lastIndex = offset;
    const [text] = patterns[kind].exec(file.text) ?? [];
    if (text === undefined) continue;
    return kind === "space" ? tokenAt(file, offset + text.length) : { kind, text, place };
  }
  return fail(place, describeStray(file.text.slice(offset, offset + 7)));
}

function describeStray(start: string): string {
  if (start.startsWith('"')) return "this string has no closing quote";
  if (start.startsWith("/*")) return "this comment has no closing `*/`";
  if (start === "<<<<<<<") return "a merge conflict is not resolved";
  if (start.startsWith("```")) return "a Markdown fence is not part of a schema";
  if (/^['‘’“”„]/.test(start)) return "a string needs straight double quotes";
  const point = start.codePointAt(0) ?? 0;
  const character = String.fromCodePoint(point);
  return /\p{C}/u.test(character)
    ? `the invisible character U+${point.toString(16).toUpperCase().padStart(4, "0")} is not allowed here`
    : `${code(character)} is not allowed here`;
}

/** A string is never repeated, because it may hold a password. */
export function describeToken({ kind, text }: Token): string {
  if (kind === "break") return "the end of the line";
  if (kind === "end") return "the end of the file";
  return kind === "string" || kind === "comment" ? `a ${kind}` : code(text);
}

/** Returns the value of a string token, whose escapes are those of JSON. */
export function unquoted({ text, place }: Token): string {
  try {
    return String(JSON.parse(text.replaceAll("\t", "\\t")));
  } catch {
    return fail(place, "this string has an escape that is not valid", "write a backslash as \\\\");
  }
}
