import { DataError } from "../data-error.js";
import { after, before, lengthOf } from "./text.js";

/** What stands between two `%`: texts, with null for each `_`. */
type Segment = (string | null)[];

/** Where the segment ends if it starts at `start`, or else -1. */
function endOf(segment: Segment, text: string, start: number): number {
  let at = start;
  for (const part of segment) {
    if (part === null ? at >= text.length : !text.startsWith(part, at)) return -1;
    at = part === null ? after(text, at) : at + part.length;
  }
  return at;
}

function endOfFirst(segment: Segment, text: string, start: number): number {
  const [first] = segment;
  for (let at = start; at <= text.length; at = after(text, at)) {
    if (first) at = text.indexOf(first, at);
    if (at < 0) break;
    const end = endOf(segment, text, at);
    if (end >= 0) return end;
  }
  return -1;
}

/** The first place of each segment is as good as any later one, so nothing is tried twice. */
function matcherOf([first = [], ...middle]: Segment[]): (text: string) => boolean {
  const last = middle.pop();
  if (!last) return (text) => endOf(first, text, 0) === text.length;
  const lastLength = lengthOf(last.map((it) => it ?? "_").join(""));
  return (text) => {
    let at = endOf(first, text, 0);
    for (const segment of middle) if (at >= 0) at = endOfFirst(segment, text, at);
    if (at < 0) return false;
    let start = text.length;
    for (let count = 0; count < lastLength; count++) start = before(text, start);
    return start >= at && endOf(last, text, start) >= 0;
  };
}

export function compileLike(pattern: string): (text: string) => boolean {
  let segment: Segment = [];
  const segments = [segment];
  const tokens: string[] = pattern.match(/\\.?|[%_]|[^\\%_]+/gsu) ?? [];
  for (const token of tokens) {
    if (token === "%") segments.push((segment = []));
    else if (token !== "\\") segment.push(token === "_" ? null : token.replace(/^\\/, ""));
  }
  if (tokens.at(-1) !== "\\") return matcherOf(segments);

  // PostgreSQL minds an escape at the end only when a match gets that far.
  const shape = tokens.map((it) => (it.length > 1 ? "x" : it)).join("");
  const wildcards = shape.slice(0, -1).split(/[^%_]/).at(-1) ?? "";
  if (!wildcards.includes("%_")) segment.push(null);
  const reachesEnd = matcherOf([...segments, []]);
  return (text) => {
    if (reachesEnd(text)) throw new DataError("invalidArgument");
    return false;
  };
}

/** The same pattern with a backslash as its escape. */
export function withBackslashes(pattern: string, escape: string): string {
  if (lengthOf(escape) > 1) throw new DataError("invalidArgument");
  let isEscaped = false;
  return Array.from(pattern, (character) => {
    const wasEscaped = isEscaped;
    isEscaped = character === escape && !wasEscaped;
    if (isEscaped) return "\\";
    return character === "\\" && !wasEscaped ? "\\\\" : character;
  }).join("");
}
