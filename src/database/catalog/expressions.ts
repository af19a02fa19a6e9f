import type { ColumnDefault } from "./catalog.js";

const token =
  /--[^\n]*|\/\*.*?(?:\*\/|$)|'(?:[^']|'')*'|"(?:[^"]|"")*"|`(?:[^`]|``)*`|::|\d+\.?\d*(?:e[+-]?\d+)?|[\w$\P{ASCII}]+|\S/u;

const tokenPatterns = {
  array: new RegExp(token.source, "gisu"),
  name: new RegExp(String.raw`\[[^\]]*\]|${token.source}`, "gisu"),
};

/** How engines differ in the expressions that their catalogs hold. */
export interface Syntax {
  /** Whether square brackets make an array or quote a name. */
  readonly brackets: keyof typeof tokenPatterns;
}

export function tokensOf(sql: string, { brackets }: Syntax): RegExpExecArray[] {
  return [...sql.matchAll(tokenPatterns[brackets])];
}

export function unquote(text: string): string {
  const [mark = ""] = text;
  return /['"`[]/.test(mark)
    ? text.slice(1, -1).replaceAll(/\[/.test(mark) ? "\0" : mark + mark, mark)
    : text;
}

const typeWord = /^(?:varying|precision|with|without|time|zone|\[|\])$/;

/** Returns an expression's tokens without its comments, casts and parentheses. */
function significantTokens(sql: string, syntax: Syntax): string[] {
  const tokens = tokensOf(sql, syntax).map(([text]) => text);
  const kept: string[] = [];
  for (let at = 0; at < tokens.length; at++) {
    const text = tokens[at] ?? "";
    if (text === "::") {
      at += tokens[at + 2] === "." ? 3 : 1;
      while (typeWord.test(tokens[at + 1] ?? "")) at++;
    } else if (!/^(?:--|\/\*|[()[\]]$)/.test(text)) kept.push(text);
  }
  return kept;
}

/**
 * Returns the column and values of a check that only lists values, such as `status in ('a', 'b')`.
 */
export function choicesIn(
  check: string,
  syntax: Syntax,
): { column: string; choices: string[] } | undefined {
  const tokens = significantTokens(check, syntax);
  const [subject = ""] = tokens;
  // A blank string would be read as a missing value in an enum.
  const isValue = (text: string) => /^['\d]/.test(text) && unquote(text).trim() !== "";
  const outline = tokens
    .map((text) => (isValue(text) ? "?" : text === subject ? "@" : text.toLowerCase()))
    .join(" ");
  return /^(?:@ is null or )?@ (?:in|=|= any array) \?(?: , \?)*(?: or @ is null)?$/.test(outline)
    ? { column: unquote(subject), choices: [...new Set(tokens.filter(isValue).map(unquote))] }
    : undefined;
}

export function parseDefault(expression: string | null, syntax: Syntax): ColumnDefault | undefined {
  const tokens = significantTokens(expression ?? "null", syntax);
  const text = tokens.join("");
  if (/^null$/i.test(text)) return undefined;
  if (text.startsWith("nextval'") && tokens.length === 2) return { by: "increment" };
  if (/^(?:\w+\.)?(?:gen_random_uuid|uuid_generate_v4|uuidv4)$/.test(text)) return { by: "uuid" };
  if (/^(?:now|current_timestamp\d?|(?:datetime|unixepoch)(?:'now')?|'now')$/i.test(text))
    return { by: "now" };
  const isLiteral = tokens.length === 1 && text.startsWith("'");
  return isLiteral || /^(?:[+-]?[\d.]+(?:e[+-]?\d+)?|true|false)$/i.test(text)
    ? { by: "constant", value: unquote(text) }
    : { by: "expression" };
}
