import { sql } from "kysely";
import type { Database, Sql, SqlValue } from "../../query/database.js";
import type { SearchedTable } from "../../query/dialect.js";
import { Expressions } from "../../query/expressions.js";
import { derivedName, identifier } from "../../schema/layout.js";
import { parsePath } from "../../values/path-parser.js";
import { columnOf, type Table } from "../../values/table.js";

// The index behind `query` holds the trigrams of each record's folded text. Folding needs the server,
// so the triggers only mark a record as stale, which any program can do. A stale record is always a
// candidate, and the server indexes it at its next write or start.

/** With more candidates than this, reading the table in order finds a page sooner. */
const maxCandidates = 10_000;
const prefix = "_mcpgen_words";

const names = new WeakMap<Table, string>();

function nameOf(table: Table): string {
  const stored = (path: string) =>
    parsePath(table, path).steps.map(({ field }) => [path, field.column, field.type]);
  const name =
    names.get(table) ??
    derivedName([prefix], [table.name, table.key.map(stored), table.searched?.map(stored)]);
  names.set(table, name);
  return name;
}

const keyColumns = ({ key }: Table) => key.map((_, at) => `key${at}`).join(", ");
const keyOf = (table: Table, row: string) =>
  table.key.map((name) => `${row}.${identifier(columnOf(table, name))}`).join(", ");

/** Forces the index, since an `analyze` that ran while most records were stale would favour a scan. */
const staleKeys = (name: string) => `${name}_keys indexed by ${name}_stale where stale = 1`;

function createIndexScript(table: Table): string {
  const [name, keys, from] = [nameOf(table), keyColumns(table), identifier(table.name)];
  const mark = (row: string) =>
    `insert into ${name}_keys (${keys}) values (${keyOf(table, row)}) on conflict do update set stale = 1;`;
  return `
    create table ${name}_keys (id integer primary key, ${keys}, stale integer not null default 1, unique (${keys}));
    create index ${name}_stale on ${name}_keys (stale) where stale = 1;
    create virtual table ${name} using fts5(text, tokenize = 'trigram case_sensitive 1', detail = none, content = '', contentless_delete = 1);
    create trigger ${name}_insert after insert on ${from} begin ${mark("new")} end;
    create trigger ${name}_update after update on ${from} begin ${mark("old")} ${mark("new")} end;
    create trigger ${name}_delete after delete on ${from} begin ${mark("old")} end;
    insert into ${name}_keys (${keys}) select ${keyOf(table, from)} from ${from};`;
}

async function presentNames(database: Database): Promise<Set<string>> {
  const rows = await database.query(
    sql`select name from sqlite_schema where name glob ${`${prefix}_*`} order by rowid`,
  );
  return new Set(rows.map(([name]) => String(name)));
}

function indexesAmong(present: ReadonlySet<string>): string[] {
  return [...present]
    .filter((name) => name.endsWith("_keys"))
    .map((name) => name.slice(0, -"_keys".length));
}

function dropIndexScript(name: string): string {
  const triggers = ["insert", "update", "delete"].map(
    (event) => `drop trigger if exists ${name}_${event};`,
  );
  return `${triggers.join("")} drop table ${name}; drop table ${name}_keys;`;
}

export async function dropWordIndexes(transaction: Database): Promise<void> {
  await transaction.script(
    indexesAmong(await presentNames(transaction))
      .map(dropIndexScript)
      .join("\n"),
  );
}

/** The script that makes the indexes match the tables. A table that was rebuilt has lost its triggers. */
export async function wordIndexChanges(
  database: Database,
  tables: readonly Table[],
): Promise<string> {
  const present = await presentNames(database);
  const isIntact = (name: string) => present.has(`${name}_insert`);
  const indexed = tables.filter(({ searched }) => searched);
  const missing = indexed.filter((table) => !isIntact(nameOf(table)));
  const unused = indexesAmong(present).filter(
    (name) => isIntact(name) && !indexed.some((it) => nameOf(it) === name),
  );
  // The server that this one replaces may be in the middle of a search, so the newest unused
  // indexes stay until the next start.
  const retained = missing.length === 0 ? [] : unused.slice(-missing.length);
  const outdated = indexesAmong(present).filter(
    (name) => !isIntact(name) || (unused.includes(name) && !retained.includes(name)),
  );
  return [...outdated.map(dropIndexScript), ...missing.map(createIndexScript)].join("\n");
}

/**
 * Returns undefined if a newer server has replaced the table's index, since this server can work
 * without it.
 */
async function queryIfIndexed(
  database: Database,
  table: Table,
  statement: Sql,
): Promise<SqlValue[][] | undefined> {
  try {
    return await database.query(statement);
  } catch (error) {
    const present = await presentNames(database).catch(() => undefined);
    if (present?.has(`${nameOf(table)}_keys`) === false) return undefined;
    throw error;
  }
}

export async function hasStaleWords(database: Database, table: Table): Promise<boolean> {
  return (
    table.searched !== undefined &&
    (await database.query(sql.raw(`select 1 from ${staleKeys(nameOf(table))} limit 1`))).length > 0
  );
}

/** Indexes the stale records, or the first `maxRows` of them. */
export async function indexStaleWords(
  transaction: Database,
  table: Table,
  maxRows = -1,
): Promise<void> {
  if (!table.searched) return;
  const [name, source] = [nameOf(table), Expressions.of(table, transaction.dialect)];
  const stale = sql.raw(staleKeys(name));
  const found = await queryIfIndexed(
    transaction,
    table,
    sql`select max(id) from (select id from ${stale} order by id limit ${BigInt(maxRows)})`,
  );
  const last = found?.[0]?.[0] ?? null;
  if (last === null) return;
  const [index, keys] = [
    sql.raw(name),
    sql.raw(`${name}_keys as _mcpgen indexed by ${name}_stale`),
  ];
  const [from, isDue] = [sql.id(table.name), sql`_mcpgen.stale = 1 and _mcpgen.id <= ${last}`];
  const same = sql.raw(
    `(${keyOf(table, identifier(table.name))}) = (${table.key.map((_, at) => `_mcpgen.key${at}`).join(", ")})`,
  );
  const text = sql`fold(concat_ws(' ', ${sql.join(table.searched.map((path) => source.stored(path)))}))`;
  const statements = [
    sql`delete from ${index} where rowid in (select id from ${keys} where ${isDue})`,
    sql`insert into ${index} (rowid, text) select _mcpgen.id, ${text} from ${keys} cross join ${from} on ${same} where ${isDue}`,
    sql`delete from ${keys} where ${isDue} and not exists (select 1 from ${from} where ${same})`,
    sql`update ${keys} set stale = 0 where ${isDue}`,
  ];
  for (const statement of statements) await transaction.query(statement);
}

export async function narrowByWords(
  database: Database,
  { table }: SearchedTable,
  words: readonly string[],
): Promise<Sql[]> {
  const trigrams = words.flatMap((word) =>
    Array.from(word)
      .map((_, at, letters) => letters.slice(at, at + 3))
      .filter(({ length }) => length === 3),
  );
  if (trigrams.length === 0) return [];
  const match = [...new Set(trigrams.map((letters) => identifier(letters.join(""))))]
    .slice(0, 40)
    .join(" ");
  const name = sql.raw(nameOf(table));
  const hits = sql`select rowid from ${name} where ${name} match ${match}`;
  const counted = await queryIfIndexed(
    database,
    table,
    sql`select count(*) from (${hits} limit ${maxCandidates + 1})`,
  );
  if (!counted || Number(counted[0]?.[0]) > maxCandidates) return [];
  const keysFrom = sql.raw(`select ${keyColumns(table)} from`);
  return [
    sql`(${sql.raw(keyOf(table, identifier(table.name)))}) in (${keysFrom} ${name}_keys where id in (${hits}) union all ${keysFrom} ${sql.raw(staleKeys(nameOf(table)))})`,
  ];
}
