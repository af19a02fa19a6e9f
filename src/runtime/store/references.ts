import { sql } from "kysely";
import { seesAllRows, alwaysShowsField } from "../access/grants.js";
import { ToolError } from "../common/errors.js";
import type { Database } from "../query/database.js";
import type { Expressions, Restricted } from "../query/expressions.js";
import { quote } from "../text/wording.js";
import type { Reference } from "../values/field.js";
import type { Values } from "../values/json.js";
import { argumentName, nounOf, type Table } from "../values/table.js";

/** A field of another table, or of the same, that refers to this one. */
export interface Referrer {
  readonly table: Table;
  readonly name: string;
  readonly ref: Reference;
}

export function referrersOf(target: Table, tables: Iterable<Table>): Referrer[] {
  return [...tables].flatMap((table) =>
    Object.entries(table.fields).flatMap(([name, { ref }]) =>
      ref?.table().name === target.name ? [{ table, name, ref }] : [],
    ),
  );
}

/** Splits a new record's values into those that may refer to the record itself, and all others. */
export function splitSelfReferences(
  { table, readers }: Restricted,
  record: Values,
): [others: Values, selfReferences: Values] {
  const key = record[table.key[0] ?? ""];
  const [others, selfReferences]: [Values, Values] = [{}, {}];
  for (const [name, value] of Object.entries(record)) {
    const { ref, optional } = table.fields[name] ?? {};
    // If every record needs a parent, the first one can only name the id that it is about to get. A
    // caller who does not see all rows may not do that, as it would reveal which ids belong to
    // hidden records.
    const mayReferToSelf =
      ref?.table().name === table.name &&
      (key === undefined ? !optional && seesAllRows(readers) : value === key);
    (mayReferToSelf ? selfReferences : others)[name] = value;
  }
  return [others, selfReferences];
}

/** The database would refuse too, but only at the commit, and without saying which value. */
export async function refuseDangling(
  database: Database,
  source: Expressions,
  written: Values,
  withheld: readonly string[] = [],
): Promise<void> {
  const { table } = source;
  const problems: { message: string; path?: string }[] = [];
  for (const [name, { ref, hidden }] of Object.entries(table.fields)) {
    if (!ref || written[name] === undefined) continue;
    const target = source.forTable(ref.table());
    const [key = ""] = target.table.key;
    const found =
      target.readers.length > 0
        ? await database.query(
            sql`select 1 ${target.rows([], target.conditions([[key, "eq", written[name]]]))}`,
          )
        : [];
    if (found.length > 0) continue;
    const noun = nounOf(target.table);
    const argument = argumentName(table, name);
    problems.push(
      hidden || withheld.includes(name)
        ? { message: `The ${noun} that this refers to does not exist` }
        : { path: argument, message: `no ${noun} has ${key} ${quote(written[name])}` },
    );
  }
  if (problems.length === 0) return;
  const named = problems.flatMap(({ path, message }) => (path ? [{ path, message }] : []));
  const lines = problems.map(({ path, message }) => `${path ? `${path}: ` : ""}${message}.`);
  throw new ToolError("invalid_input", lines.join("\n"), {
    danglingArgument: problems[0]?.path,
    problems: named.length === problems.length ? named : undefined,
  });
}

/** `restricted` is the referring table. Only a caller who sees all its rows is told the count. */
export function stillReferencedError(
  { table, name }: Referrer,
  restricted: Restricted,
  target: Table,
  total: number | undefined,
): ToolError {
  if (!seesAllRows(restricted.readers) || !alwaysShowsField(restricted.readers, name))
    return new ToolError(
      "conflict",
      `Other records refer to this ${nounOf(target)}. They must be changed or deleted first.`,
    );
  const count = `${total ?? "Many"} ${nounOf(table)} ${total === 1 ? "record refers" : "records refer"}`;
  const by = table.fields[name]?.hidden ? "" : ` by ${name}`;
  return new ToolError(
    "conflict",
    `${count} to this ${nounOf(target)}${by}. Change or delete ${total === 1 ? "it" : "them"} first.`,
  );
}
