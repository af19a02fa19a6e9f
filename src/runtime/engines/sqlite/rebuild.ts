import { sql } from "kysely";
import type { Database } from "../../query/database.js";
import { DependentObjectsError } from "../../schema/apply.js";
import { identifier } from "../../schema/layout.js";
import { droppedPrefix, rebuiltTable } from "./ddl.js";
import { applyImpliedChanges, legacyRebuildTable } from "./legacy-rebuild.js";
import { copyOf, definitionOf, generatedColumn, isSameName, type Rebuild } from "./rebuild-plan.js";
import { clausesOf, type TableDefinition } from "./table-definition.js";

// SQLite changes a column by creating a new table, copying the rows and dropping the old table. A
// migration does that only for the columns in the spec. This file extends it to everything that the
// table really has.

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
    // The author of a handwritten rebuild knows which objects the migrations have put on the table.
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

  // A legacy rename leaves alone the views and triggers that name the table, which does not exist
  // at this point.
  await database.script(`drop table ${identifier(table)}; pragma legacy_alter_table = on`);
  try {
    await database.script(`alter table ${identifier(newTable)} rename to ${identifier(table)}`);
  } finally {
    await database.script("pragma legacy_alter_table = off");
  }
  for (const [, , text] of kept) await database.script(String(text));
}

/** A foreign key that names no column would silently point to the table's new key. */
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
  // `generate` checks mcpgen's own foreign keys, as the migration may still remove them.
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

/** The rebuild's statements, with the columns and constraints that others have added to the table. */
async function withUnmanagedAdditions(
  database: Database,
  plan: Rebuild,
  old: TableDefinition,
): Promise<string[]> {
  const { table, newTable, steps } = plan;
  const { next, copy } = copyOf(plan);
  // A copy that cannot be parsed runs unchanged, and is refused if it loses a column.
  if (!copy) return steps.map((it) => it.sql);
  const declaredColumns = next.columns.map(({ name, sql: text }) => {
    const value = copy.columns.find((it) => isSameName(it.name, name))?.value;
    // A default has the old type, so it is kept only if the column is copied unchanged.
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
