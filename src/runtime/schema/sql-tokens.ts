// Enough of SQL's grammar to find the statements of a migration, and the names in them.

export interface Token {
  readonly kind: "word" | "quoted" | "text" | "symbol";
  /** A word in lower case, or a quoted name without its quotes. */
  readonly value: string;
  readonly start: number;
  readonly end: number;
  /** How many brackets are around it. */
  readonly depth: number;
}

const lexemes =
  /(?<comment>--[^\n]*|\/\*[^]*?(?:\*\/|$))|(?<text>[eE]'(?:[^'\\]|\\[^]|'')*'|[xX]?(?:'[^']*')+|(?<tag>\$(?:[A-Za-z_]\w*)?\$)[^]*?\k<tag>)|(?<quoted>(?:"[^"]*")+|(?:`[^`]*`)+|\[[^\]'"[]*\])|(?<word>[\w\u0080-\uffff][\w$\u0080-\uffff]*)|\S/g;

export function tokensOf(sql: string): Token[] {
  const tokens: Token[] = [];
  let depth = 0;
  for (const { 0: all, index: start, groups = {} } of sql.matchAll(lexemes)) {
    if (groups["comment"]) continue;
    const kind = (["text", "quoted", "word"] as const).find((it) => groups[it]) ?? "symbol";
    const mark = all.charAt(0);
    const value =
      kind === "quoted"
        ? all.slice(1, -1).replaceAll(mark + mark, mark)
        : kind === "word"
          ? all.toLowerCase()
          : all;
    if (all === ")") depth--;
    tokens.push({ kind, value, start, end: start + all.length, depth });
    if (all === "(") depth++;
  }
  return tokens;
}

/**
 * Whether a token is one of these keywords or symbols, and not a quoted name or string with the
 * same text.
 */
export function isKeyword(token: Token | undefined, ...values: readonly string[]): boolean {
  return (token?.kind === "word" || token?.kind === "symbol") && values.includes(token.value);
}

export function textOf(sql: string, tokens: readonly Token[]): string {
  return sql.slice(tokens[0]?.start ?? 0, tokens.at(-1)?.end ?? 0);
}

/** Splits tokens at the top-level commas. */
export function itemsOf(tokens: readonly Token[]): Token[][] {
  const items: Token[][] = [[]];
  for (const token of tokens) {
    if (isKeyword(token, ",") && token.depth === tokens[0]?.depth) items.push([]);
    else items.at(-1)?.push(token);
  }
  return items;
}

/** What is inside the first pair of brackets, and what follows it. */
export function bracketed(tokens: readonly Token[]): { inside: Token[]; after: Token[] } {
  const open = tokens.findIndex((it) => isKeyword(it, "("));
  const close = tokens.findIndex((it, at) => at > open && it.depth === tokens[open]?.depth);
  return open === -1 || close === -1
    ? { inside: [], after: [] }
    : { inside: tokens.slice(open + 1, close), after: tokens.slice(close + 1) };
}

/** The body of a trigger or function has semicolons of its own, and ends in `; end`. */
function isInBody(tokens: readonly Token[]): boolean {
  const hasBody =
    isKeyword(tokens[0], "create") &&
    tokens.slice(1, 4).some((it) => isKeyword(it, "trigger", "function", "procedure")) &&
    tokens.some(
      (it, at) => isKeyword(it, "begin") && it.depth === 0 && !isKeyword(tokens[at - 1], "."),
    );
  return hasBody && !(isKeyword(tokens.at(-1), "end") && isKeyword(tokens.at(-2), ";"));
}

/** Each statement of a script, without its semicolon and the comments around it. */
export function statementsOf(script: string): string[] {
  const all: Token[][] = [[]];
  for (const token of tokensOf(script)) {
    const current = all.at(-1) ?? [];
    if (isKeyword(token, ";") && token.depth === 0 && !isInBody(current)) all.push([]);
    else current.push(token);
  }
  return all.filter(({ length }) => length > 0).map((tokens) => textOf(script, tokens));
}
