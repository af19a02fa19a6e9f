import { isKeyword, tokensOf } from "../runtime/schema/sql-tokens.js";

/** Returns a statement's tokens as text. Names are unquoted and in lower case, and `:name` is one word. */
function wordsOf(statement: string): string[] {
  return tokensOf(statement).flatMap((token, at, all) => {
    const isParameter = (index: number) =>
      isKeyword(all[index - 1], ":") &&
      all[index]?.kind === "word" &&
      !isKeyword(all[index - 2], ":");
    if (isParameter(at + 1)) return [];
    return isParameter(at)
      ? statement.slice(token.start - 1, token.end)
      : token.value.toLowerCase();
  });
}

/** MySQL allows these words between `insert` and the table, and needs no `into` after them. */
const insertModifiers = ["low_priority", "high_priority", "delayed", "ignore"];

/** Returns the items of a list, which ends at one of `ends` or at the bracket that encloses it. */
function itemsFrom(words: readonly string[], ends: readonly string[] = []): string[][] {
  const items: string[][] = [[]];
  let depth = 0;
  for (const word of words) {
    if (depth === 0 && (word === ")" || ends.includes(word))) break;
    depth += Number(word === "(") - Number(word === ")");
    if (depth === 0 && word === ",") items.push([]);
    else items.at(-1)?.push(word);
  }
  return items;
}

const indexesOf = (words: readonly string[], ...wanted: string[]) =>
  words.flatMap((word, at) => (wanted.includes(word) ? [at] : []));

/** A `from` may be part of a value, as in `is distinct from`, so it does not end the list. */
function assigns(words: readonly string[], column: string): boolean {
  return indexesOf(words, "set", "update")
    .flatMap((at) => itemsFrom(words.slice(at + 1), ["where", "returning", "set"]))
    .some((item) => item.includes("=") && item.slice(0, item.indexOf("=")).includes(column));
}

/** `words` follow the table's name, or the `insert` of a `merge`. */
function inserts(words: readonly string[], column: string, isFixed: (word: string) => boolean) {
  const [start = 0] = indexesOf(words, "(", "values", "value", "select", "with", "set", "using");
  if (words[start] === "set" || words[start] === "using") return false;
  const columns = words[start] === "(" ? itemsFrom(words.slice(start + 1)) : [];
  if (columns.length === 0 || columns.some(({ length }) => length !== 1)) return true;
  const at = columns.findIndex(([name]) => name === column);
  if (at < 0) return false;
  const rest = words.slice(start + 2 * columns.length + 1);
  if (rest[0] !== "values") return true;
  return itemsFrom(rest.slice(1), ["on", "returning", "when"]).some((row) => {
    const value = itemsFrom(row.slice(1))[at] ?? [];
    return value.length !== 1 || !value.every(isFixed);
  });
}

/**
 * Whether a statement may change a column, or give a new row a value there that the caller chooses.
 * `claimed` are the parameters that come from claims. In doubt, the answer is yes.
 */
export function sqlWrites(
  statement: string,
  target: { readonly table: string; readonly column: string },
  claimed: readonly string[],
): boolean {
  const [words, table, column] = [
    wordsOf(statement),
    target.table.toLowerCase(),
    target.column.toLowerCase(),
  ];
  const isFixed = (word: string) =>
    /^(?:e?'|\d|(?:null|default|true|false)$)/.test(word) ||
    claimed.some((it) => word === `:${it}`);
  // MySQL's `update` may name several tables before its `set`.
  const isUpdated = indexesOf(words, "update").some((at) =>
    itemsFrom(words.slice(at + 1), ["set"]).some((it) => it.includes(table)),
  );
  const insertTargets = indexesOf(words, "into", "insert", "replace").flatMap((at) => {
    const first = words.findIndex((word, next) => next > at && !insertModifiers.includes(word));
    const name = words[first + 1] === "." ? first + 2 : first;
    return words[name] === table ? [name] : [];
  });
  if (!isUpdated && insertTargets.length === 0) return false;
  const mergeInserts = words.includes("merge") ? indexesOf(words, "insert") : [];
  // A row that replaces another changes all of its columns.
  const replaces = indexesOf(words, "replace").some((at) => words[at + 1] !== "(");
  return (
    (replaces && insertTargets.length > 0) ||
    assigns(words, column) ||
    [...insertTargets, ...mergeInserts].some((at) => inserts(words.slice(at + 1), column, isFixed))
  );
}
