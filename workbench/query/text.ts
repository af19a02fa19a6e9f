import type { TableView } from "../../src/dev/protocol.js";

const keywords = new Set(
  `all and any as asc between by case cast cross desc distinct else end except exists false filter first
  from full group having ilike in inner intersect interval is join last left like limit not null nulls
  offset on or order over partition recursive right select then true union using values when where
  window with`.split(/\s+/),
);

const piece = /--.*|\/\*[^]*?(?:\*\/|$)|'[^']*'?|"[^"]*"?|\d+(?:\.\d*)?|\w+|\s+|[^]/gu;

export interface Token {
  readonly text: string;
  readonly start: number;
  readonly kind: "keyword" | "literal" | "comment" | undefined;
}

/** Splits a query for colouring. Only the server says what is valid. */
export function tokensOf(query: string): Token[] {
  return Array.from(query.matchAll(piece), ({ 0: text, index: start }) => ({
    text,
    start,
    kind: kindOf(text),
  }));
}

function kindOf(text: string): Token["kind"] {
  if (/^(?:--|\/\*)/.test(text)) return "comment";
  if (/^['\d]/.test(text)) return "literal";
  return keywords.has(text.toLowerCase()) ? "keyword" : undefined;
}

/** Returns the index in the query that an error points at. Its position counts code points from 1. */
export function errorIndexIn(query: string, error: string): number | undefined {
  const position = /At position (\d+)/.exec(error)?.[1];
  if (position === undefined) return undefined;
  const index = Array.from(query)
    .slice(0, Number(position) - 1)
    .join("").length;
  return Math.min(index, query.trimEnd().length - 1);
}

const maxCompletions = 8;

/** Returns the word that ends at the caret, and the names that could finish it. */
export function completionsAt(
  query: string,
  caret: number,
  tables: readonly TableView[],
): { word: string; names: string[] } {
  const tokens = tokensOf(query);
  const at = tokens.findIndex(({ start, text }) => start + text.length === caret);
  const word = tokens[at]?.text.toLowerCase() ?? "";
  if (!/^[a-z_]/.test(word)) return { word: "", names: [] };
  const bare = (name: string) => name.replaceAll('"', "").toLowerCase();
  const written = new Set(tokens.map(({ text }) => bare(text)));
  const used = tables.filter(({ name }) => written.has(bare(name)));
  const columns = (used.length > 0 ? used : tables).flatMap((it) => it.columns);
  const followsFrom = /^(?:from|join)$/i.test(tokens[at - 2]?.text ?? "");
  const known = (followsFrom ? tables : [...columns, ...tables]).map(({ name }) => name);
  const names = [...new Set(known)].filter((it) => bare(it).startsWith(word) && it !== word);
  return { word, names: keywords.has(word) ? [] : names.slice(0, maxCompletions) };
}
