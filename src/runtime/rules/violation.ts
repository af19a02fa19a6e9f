import { seesAllRows } from "../access/grants.js";
import type { Expressions } from "../query/expressions.js";
import { joinList, quote } from "../text/wording.js";
import { valuePhrase } from "../values/condition-text.js";
import { dependenciesOf } from "../values/dependencies.js";
import type { Values } from "../values/json.js";
import { valueAt } from "../values/paths.js";
import { type Check, nounOf, type Table } from "../values/table.js";

// Words for a broken rule, without anything that the caller may not see.

/** Returns text such as "booking 7". */
export function recordName(table: Table, record: Values): string {
  const key = table.key.map((name) => valuePhrase(record[name] ?? null));
  return `${nounOf(table)} ${key.join("/")}`.trimEnd();
}

/** Returns the paths that the caller may see. `withheld` are hidden from it in this record. */
export function shownAmong(
  source: Expressions,
  paths: readonly string[],
  withheld: readonly string[] = [],
): string[] {
  return source
    .visible(paths)
    .filter((path) =>
      dependenciesOf(source.table, path).every(
        ({ table, name, isOwn }) =>
          !(table.fields[name] ?? table.computed?.[name])?.hidden &&
          !(isOwn && withheld.includes(name)),
      ),
    );
}

/** A rule counts all rows, so a total over only the caller's would not be the one that broke it. */
export function isSameForAll(source: Expressions, path: string): boolean {
  return (
    !source.field(path).computed ||
    dependenciesOf(source.table, path).every(
      ({ table, isOwn }) => isOwn || seesAllRows(source.forTable(table).readers),
    )
  );
}

/** Returns text such as "guests 4 and room.capacity 2". */
export function valuesText(record: Values, paths: readonly string[]): string {
  const known = paths.flatMap((path) => {
    const value = valueAt(record, path);
    return value === undefined ? [] : [`${path} ${quote(value)}`];
  });
  return joinList(known, "and");
}

/** The rule's own text names its fields, so it is quoted only if all of them are `shown`. */
export function checkSentence({ message, text, reads }: Check, shown: readonly string[]): string {
  if (message !== undefined) return message;
  return reads.every((path) => shown.includes(path))
    ? `This must hold: ${text.replace(/\s+/g, " ")}.`
    : "This breaks a business rule.";
}
