import { joinList } from "../text/wording.js";

// Quoted texts and names, comments and casts hold colons that are not parameters.
const tokens =
  /\b[Ee]'(?:[^'\\]|\\[^]|'')*'|'[^']*'|"[^"]*"|`[^`]*`|(?<![\w$])\$(\w*)\$[^]*?\$\1\$|--[^\n]*|\/\*[^]*?\*\/|::+|:([A-Za-z_]\w*)/g;

/** Splits a statement into alternating pieces of text and `:parameter` names. */
export function splitAtParameters(statement: string): string[] {
  const text = statement.replace(/(?<![\s;])[\s;]+$/, "");
  const parts: string[] = [];
  let end = 0;
  for (const { 0: token, 2: name, index } of text.matchAll(tokens)) {
    if (name === undefined) continue;
    parts.push(text.slice(end, index), name);
    end = index + token.length;
  }
  // A comment on the last line must not swallow what the statement is wrapped in.
  return [...parts, `${text.slice(end)}\n`];
}

export function columnMismatch(
  columns: readonly string[],
  declared: readonly string[],
): string | undefined {
  const absent = declared.filter((name) => !columns.includes(name));
  const extra = columns.filter(
    (name, at) => !declared.includes(name) || columns.indexOf(name) < at,
  );
  const problems = [
    absent.length > 0 && `\`output\` has ${joinList(absent, "and")}, which it does not return`,
    extra.length > 0 && `it returns ${joinList(extra, "and")}, which \`output\` does not have`,
  ];
  return problems.filter(Boolean).join(", and ") || undefined;
}
