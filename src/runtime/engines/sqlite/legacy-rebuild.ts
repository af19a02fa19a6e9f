import { sql } from "kysely";
import type { Database } from "../../query/database.js";
import { identifier } from "../../schema/layout.js";
import type { Step } from "../../schema/steps.js";
import { droppedName } from "./ddl.js";
import { copyOf, definitionOf, generatedColumn, isSameName, type Rebuild } from "./rebuild-plan.js";

/** The new table in the first release's rebuilds, whose copy renames and drops columns implicitly. */
export const legacyRebuildTable = "_mcpgen_new";

/** Applies the renames and drops that a first-release copy implies, and returns the remaining steps. */
export async function applyImpliedChanges(
  database: Database,
  plan: Rebuild,
): Promise<readonly Step[]> {
  const { table, steps, declared } = plan;
  const { copy } = copyOf(plan);
  if (!copy) return steps;
  const { columns } = await definitionOf(database, table);
  const qualified = (name: string) => `${identifier(table)}.${identifier(name)}`;
  const isOwn = (name: string) => generatedColumn.test(declared.column(table, name)?.sql ?? "");
  const newNames = new Map<string, string>();
  // An edited copy may read a column twice. The target with the same name is then its successor.
  const isRead = (name: string, value: string) =>
    value.includes(qualified(name)) || value === identifier(name);
  for (const { name } of columns.filter((it) => declared.column(table, it.name))) {
    const readers = copy.columns.filter(({ value }) => isRead(name, value));
    const successor =
      readers.find((it) => isSameName(it.name, name)) ??
      readers.find((it) => !isRead(it.name, it.value));
    if (successor && ![...newNames.values()].includes(successor.name))
      newNames.set(name, successor.name);
  }
  for (const { name } of columns.filter((it) => !newNames.has(it.name))) {
    const sameNamed = copy.columns.find((it) => isSameName(it.name, name));
    if (sameNamed && !declared.column(table, name))
      throw new Error(`duplicate column name: ${name}`);
    if (sameNamed && ![...newNames.values()].includes(sameNamed.name))
      newNames.set(name, sameNamed.name);
    else if (sameNamed || isOwn(name)) newNames.set(name, droppedName(name));
  }

  // Wrapping the copy in a view makes SQLite apply the renames to its expressions.
  const alter = `alter table ${identifier(table)} rename column`;
  const renames = [...newNames].filter(([from, to]) => from !== to);
  await database.script(
    `create view _mcpgen_copy as select ${copy.columns.map(({ value }) => value).join(", ")} ${copy.source}`,
  );
  for (const [at, [from]] of renames.entries())
    await database.script(`${alter} ${identifier(from)} to _mcpgen_renaming_${at}`);
  for (const [at, [, to]] of renames.entries())
    await database.script(`${alter} _mcpgen_renaming_${at} to ${identifier(to)}`);
  const [view] = await database.query(
    sql`select sql from sqlite_schema where name = '_mcpgen_copy'`,
  );
  await database.script("drop view _mcpgen_copy");
  const select = String(view?.[0]).replace(/^.*? as /is, "");
  const text = `insert into ${identifier(plan.newTable)} (${copy.columns.map(({ name }) => identifier(name)).join(", ")}) ${select}`;
  return steps.map((step) => (step === copy.step ? { ...step, sql: text } : step));
}
