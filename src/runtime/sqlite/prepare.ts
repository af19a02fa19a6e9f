import { sql } from "kysely";
import { StartError } from "../errors.js";
import { log } from "../log.js";
import type { Database, Sql } from "../store/database.js";
import type { Table } from "../store/table.js";
import { hasColumn, sharesMostColumns, unsafeChanges } from "./layout-changes.js";
import { addColumn, createTable, indexesOf, layoutOf } from "./layout.js";

/** The version of how values and the `_mcpgen` table are stored. */
const format = 1;

interface Plan {
  readonly statements: Sql[];
  readonly created: Table[];
}

/**
 * Creates and fills the tables that are missing, and adds new columns and indexes, all in one
 * transaction. Any change that could lose a value is refused instead.
 */
export async function prepareTables(
  connection: Database,
  tables: readonly Table[],
  fill: (database: Database, table: Table) => Promise<void>,
): Promise<void> {
  // Most starts change nothing, and those need not wait for the write lock.
  if ((await plan(connection, tables)).statements.length === 0) return;
  await connection.transaction(async (database) => {
    const { statements, created } = await plan(database, tables);
    for (const statement of statements) await database.query(statement);
    for (const table of created) await fill(database, table);
  });
}

function note(name: string, value: string): Sql {
  return sql`insert or replace into _mcpgen (name, value) values (${name}, ${value})`;
}

async function plan(database: Database, tables: readonly Table[]): Promise<Plan> {
  const objects = await database.query(sql`select name, tbl_name from sqlite_schema`);
  const owners = new Map(objects.map(([name, owner]) => [String(name), String(owner)]));
  const rows = owners.has("_mcpgen")
    ? await database.query(sql`select name, value from _mcpgen`)
    : [];
  const notes = new Map(rows.map(([name, value]) => [String(name), String(value)]));
  if (Number(notes.get("format")) > format) {
    throw new StartError("a newer mcpgen wrote it. Upgrade mcpgen and run `mcpgen generate`.");
  }

  const result: Plan = { statements: [], created: [] };
  const { statements } = result;
  if (!owners.has("_mcpgen")) {
    statements.push(sql`create table _mcpgen (name text primary key, value text not null)`);
    statements.push(note("format", String(format)));
  }
  for (const table of tables) {
    const stored = notes.get(`table ${table.name}`);
    const layout = JSON.stringify(layoutOf(table));
    if (!owners.has(table.name)) {
      statements.push(createTable(table), note(`table ${table.name}`, layout));
      result.created.push(table);
    } else if (stored === undefined) {
      throw new StartError(
        `it has a table ${table.name} that mcpgen did not create. Give the entity another \`table\`, or the storage another \`path\`.`,
      );
    } else if (stored !== layout) {
      statements.push(...additions(table, JSON.parse(stored)), note(`table ${table.name}`, layout));
    }
    statements.push(...indexChanges(table, owners));
  }
  await refuseRenamedTables(database, tables, result.created, notes, owners);
  return result;
}

const remedy =
  "Nothing was changed. Undo that in the spec (`column` and `table` keep a stored name), or move the file away to start afresh.";

function additions(table: Table, stored: unknown): Sql[] {
  const added = Object.entries(table.fields).filter(
    ([name, field]) => !hasColumn(stored, field.column ?? name),
  );
  const fillable = added.flatMap(([name, field]) =>
    field.default === undefined ? [] : [field.column ?? name],
  );
  const unsafe = unsafeChanges(stored, layoutOf(table), fillable);
  if (unsafe.length > 0) {
    throw new StartError(
      `its table ${table.name} does not fit the spec: ${unsafe.join("; ")}. ${remedy}`,
    );
  }
  return added.map(([name, field]) => addColumn(table, name, field));
}

/** One table gone and a like one new looks like a rename, after which the records would seem lost. */
async function refuseRenamedTables(
  database: Database,
  tables: readonly Table[],
  created: Table[],
  notes: Map<string, string>,
  owners: Map<string, string>,
): Promise<void> {
  const kept = new Set(tables.map(({ name }) => name));
  const gone = [...owners.keys()].filter((name) => !kept.has(name) && notes.has(`table ${name}`));
  for (const name of created.length > 0 ? gone : []) {
    if ((await database.query(sql`select 1 from ${sql.id(name)} limit 1`)).length === 0) continue;
    const stored: unknown = JSON.parse(notes.get(`table ${name}`) ?? "null");
    const heir = created.find((table) => sharesMostColumns(stored, layoutOf(table)));
    if (heir)
      throw new StartError(
        `its table ${name} seems to be called ${heir.name} in the spec now. ${remedy}`,
      );
    log.warn("A table with records is no longer in the spec. It stays in the database", {
      table: name,
    });
  }
}

function indexChanges(table: Table, owners: Map<string, string>): Sql[] {
  const wanted = indexesOf(table);
  const outdated = [...owners].filter(
    ([name, owner]) => owner === table.name && name.startsWith("_mcpgen ") && !wanted.has(name),
  );
  return [
    ...outdated.map(([name]) => sql`drop index ${sql.id(name)}`),
    ...[...wanted].filter(([name]) => !owners.has(name)).map(([, statement]) => statement),
  ];
}
