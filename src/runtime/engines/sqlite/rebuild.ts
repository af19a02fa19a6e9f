import { sql } from "kysely";
import type { Database } from "../../query/database.js";
import { DependentObjectsError } from "../../schema/apply.js";
import type { DeclaredSchema } from "../../schema/declared.js";
import { identifier } from "../../schema/layout.js";
import { bracketed, isKeyword, itemsOf, textOf, tokensOf } from "../../schema/sql-tokens.js";
import type { Step } from "../../schema/steps.js";
import { droppedName, droppedPrefix, rebuiltTable } from "./ddl.js";
import { clausesOf, type TableDefinition, tableDefinition } from "./table-definition.js";

// SQLite changes a column by making a new table, copying the rows and dropping the old one. A migration
// spells that for the columns that the spec knows. Here it is extended to all that the table really has.

/** The first release's spare table. Its copy renames and drops columns without saying so. */
export const legacyRebuildTable = "_mcpgen_new";

export interface Rebuild {
  readonly table: string;
  readonly newTable: string;
  /** From the `create table` of the spare to the statement before the `drop table`. */
  readonly steps: readonly Step[];
  /** What the migrations have made up to here. */
  readonly declared: DeclaredSchema;
  /** The indexes and triggers that a later statement makes again. */
  readonly recreated: ReadonlySet<string>;
}

const isSameName = (a: string, b: string) => a.toLowerCase() === b.toLowerCase();

async function definitionOf(database: Database, table: string): Promise<TableDefinition> {
  const [row] = await database.query(
    sql`select sql from sqlite_schema where type = 'table' and name = ${table} collate nocase`,
  );
  if (!row) throw new Error(`no such table: ${table}`);
  return tableDefinition(String(row[0]));
}

export async function rebuild(database: Database, plan: Rebuild): Promise<void> {
  const { table, newTable, declared, recreated } = plan;
  const isGenerated = newTable === rebuiltTable || newTable === legacyRebuildTable;
  const explicitSteps =
    newTable === legacyRebuildTable ? await applyImpliedChanges(database, plan) : plan.steps;
  const old = await definitionOf(database, table);
  const attached = await database.query(
    sql`select type, name, sql from sqlite_schema where tbl_name = ${table} collate nocase and type in ('index', 'trigger') and sql is not null and name not glob '_mcpgen*' order by rowid`,
  );
  const kept = attached.filter(([, stored]) => {
    const name = String(stored).toLowerCase();
    // Who rebuilds a table by hand knows what the migrations have put on it.
    return !recreated.has(name) && (isGenerated || !declared.objects.has(name));
  });
  const users = kept.filter(([, , text]) => String(text).includes(droppedPrefix));
  if (users.length > 0)
    throw new DependentObjectsError(
      droppedColumns(table, old),
      users.map(([type, name]) => `the ${String(type)} ${String(name)}`),
    );

  for (const statement of isGenerated
    ? await withUnmanagedAdditions(database, { ...plan, steps: explicitSteps }, old)
    : explicitSteps.map((it) => it.sql))
    await database.script(statement);
  const { columns } = await definitionOf(database, newTable);
  const lost = old.columns.filter(
    ({ name }) =>
      !declared.column(table, name) &&
      !name.startsWith(droppedPrefix) &&
      !columns.some((it) => isSameName(it.name, name)),
  );
  if (lost.length > 0)
    throw new DependentObjectsError(
      `the table ${table}`,
      lost.map(({ name }) => `the column ${name}, which the migration does not copy`),
    );
  await refuseRedirectedKeys(database, plan);

  // The old way of renaming leaves alone the views and triggers that name the table, which is gone for now.
  await database.script(`drop table ${identifier(table)}; pragma legacy_alter_table = on`);
  try {
    await database.script(`alter table ${identifier(newTable)} rename to ${identifier(table)}`);
  } finally {
    await database.script("pragma legacy_alter_table = off");
  }
  for (const [, , text] of kept) await database.script(String(text));
}

/** A foreign key that names no column would come to mean the table's new key. */
async function refuseRedirectedKeys(
  database: Database,
  { table, newTable, declared }: Rebuild,
): Promise<void> {
  const keyOf = async (name: string) =>
    String(
      await database.query(
        sql`select lower(name) from pragma_table_info(${name}) where pk > 0 order by pk`,
      ),
    );
  if ((await keyOf(table)) === (await keyOf(newTable))) return;
  const links = await database.query(sql`
    select child.name, link."from" from sqlite_schema as child, pragma_foreign_key_list(child.name) as link
    where child.type = 'table' and child.name not glob '_mcpgen*' and link."to" is null and link."table" = ${table} collate nocase`);
  // mcpgen's own are for `generate` to refuse, as the migration may yet remove them.
  const others = links
    .map((row) => row.map(String))
    .filter(
      ([child = "", column = ""]) =>
        !generatedColumn.test(declared.column(child, column)?.sql ?? ""),
    );
  if (others.length > 0)
    throw new DependentObjectsError(
      `the key of ${table}`,
      others.map((it) => `the foreign key ${it.join(".")}`),
    );
}

function droppedColumns(table: string, { columns }: TableDefinition): string {
  const names = columns.filter(({ name }) => name.startsWith(droppedPrefix));
  return `the dropped column ${names.map(({ name }) => `${table}.${name.slice(droppedPrefix.length)}`).join(" or ")}`;
}

/** The statement that fills the spare table, with the value for each of its columns. */
function copyOf({ steps, newTable }: Rebuild) {
  const [creation] = steps;
  const step = steps.find((it) => it.kind === "insert" && it.table === newTable);
  const tokens = tokensOf(step?.sql ?? "");
  const [select, from] = ["select", "from"].map((word) =>
    tokens.findIndex((it) => isKeyword(it, word) && it.depth === 0),
  );
  const target = bracketed(tokens.slice(0, select)).inside;
  const next = tableDefinition(creation?.sql ?? "");
  const names =
    target.length > 0
      ? itemsOf(target).map(([it]) => it?.value ?? "")
      : next.columns.map(({ name }) => name);
  const values = itemsOf(tokens.slice((select ?? 0) + 1, from));
  if (!step || select === -1 || from === -1 || values.length !== names.length) return { next };
  const columns = names.map((name, at) => ({ name, value: textOf(step.sql, values[at] ?? []) }));
  return { next, copy: { step, columns, source: textOf(step.sql, tokens.slice(from)) } };
}

/** The rebuild's statements, with the columns and constraints that others have added to the table. */
async function withUnmanagedAdditions(
  database: Database,
  plan: Rebuild,
  old: TableDefinition,
): Promise<string[]> {
  const { table, newTable, steps } = plan;
  const { next, copy } = copyOf(plan);
  // A copy that was edited past recognition runs as it is, and is refused if it loses a column.
  if (!copy) return steps.map((it) => it.sql);
  const declaredColumns = next.columns.map(({ name, sql: text }) => {
    const value = copy.columns.find((it) => isSameName(it.name, name))?.value;
    // A default is a value of the old type.
    const kinds = [
      "check",
      "collate",
      "unique",
      "references",
      ...(value === `${identifier(table)}.${identifier(name)}` ? ["default"] : []),
    ];
    const present = clausesOf(text).map(({ kind }) => kind);
    const added = clausesOf(old.columns.find((it) => isSameName(it.name, name))?.sql ?? "").filter(
      (it) =>
        kinds.includes(it.kind) &&
        !present.includes(it.kind) &&
        !it.sql.endsWith("deferrable initially deferred"),
    );
    return [text, ...added.map((it) => it.sql)].join(" ");
  });
  const others = old.columns.filter(
    ({ name }) =>
      !name.startsWith(droppedPrefix) && !next.columns.some((it) => isSameName(it.name, name)),
  );
  const constraints = old.constraints.filter((it) => !next.constraints.includes(it));
  const lines = [
    ...declaredColumns,
    ...others.map((it) => it.sql),
    ...next.key,
    ...next.constraints,
    ...constraints,
  ];
  const users = lines.filter((it) => it.includes(droppedPrefix));
  if (users.length > 0)
    throw new DependentObjectsError(
      droppedColumns(table, old),
      users.map((it) => `\`${it.replaceAll(droppedPrefix, "")}\``),
    );

  // A generated column is not among these, and cannot be written.
  const stored = (await database.query(sql`select name from pragma_table_info(${table})`)).map(
    ([name]) => String(name),
  );
  const carried = others
    .filter(({ name }) => stored.includes(name))
    .map(({ name }) => ({ name, value: `${identifier(table)}.${identifier(name)}` }));
  const columns = [...copy.columns, ...carried];
  return steps.map((step, at) => {
    if (at === 0)
      return `create table ${identifier(newTable)} (\n  ${lines.join(",\n  ")}\n) ${next.options || old.options}`;
    if (step !== copy.step) return step.sql;
    return `insert into ${identifier(newTable)} (${columns.map(({ name }) => identifier(name)).join(", ")}) select ${columns.map(({ value }) => value).join(", ")} ${copy.source}`;
  });
}

/** Tells a column that mcpgen made from one that a migration by hand did, as far as its spelling can. */
const generatedColumn =
  /^"(?:[^"]|"")+" (?:text|integer|real|blob)(?: not null| primary key autoincrement)?(?: references .* deferrable initially deferred(?: default .*)?)?$/;

/** Makes the renames and drops that a copy of the first release implies, and returns the steps that are left. */
async function applyImpliedChanges(database: Database, plan: Rebuild): Promise<readonly Step[]> {
  const { table, steps, declared } = plan;
  const { copy } = copyOf(plan);
  if (!copy) return steps;
  const { columns } = await definitionOf(database, table);
  const qualified = (name: string) => `${identifier(table)}.${identifier(name)}`;
  const isOwn = (name: string) => generatedColumn.test(declared.column(table, name)?.sql ?? "");
  const newNames = new Map<string, string>();
  // An edited copy may read a column twice, and then it is the one that keeps its name that inherits it.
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

  // A view of the copy has SQLite itself follow the renames through whatever the values are.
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
