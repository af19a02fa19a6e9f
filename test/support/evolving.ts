import { basename } from "node:path";
import Sqlite from "better-sqlite3";
import { onTestFinished, vi } from "vitest";
import { stringify } from "yaml";
import { historyOf } from "../../src/migrate/history.js";
import { indexedTable } from "../../src/model/indexes.js";
import { resolveServer } from "../../src/model/server.js";
import { mysqlStorage } from "../../src/runtime/engines/mysql/storage.js";
import { postgresStorage } from "../../src/runtime/engines/postgres/storage.js";
import { sqliteStorage } from "../../src/runtime/engines/sqlite/storage.js";
import { openBackend } from "../../src/runtime/node/backend.js";
import { loadSpec } from "../../src/spec/load.js";
import { Problems } from "../../src/spec/problems.js";
import { Disk } from "../../src/workspace/disk.js";
import { afterFile } from "./cleanup.js";
import { freshMysqlDatabase, inMysqlTypes, mysqlSchema, runMysql } from "./mysql.js";
import { freshDatabase, inPostgres } from "./postgres.js";
import { Project, temporaryFolder } from "./project.js";

let database;

/** The tests of one file share it. */
function postgresDatabase() {
  afterFile(() => (database = undefined));
  return (database ??= freshDatabase());
}

/** A spec, its migrations and its database, which go through changes without any code being rendered. */
export class Evolving {
  static async on(storage, entities) {
    // Each migration logs a line. The end of the test file restores this.
    vi.spyOn(process.stderr, "write").mockReturnValue(true);
    const it = new Evolving({
      storage,
      scratch: temporaryFolder(),
      database:
        storage === "postgres"
          ? await postgresDatabase()
          : storage === "mysql"
            ? await freshMysqlDatabase()
            : undefined,
    });
    if (entities) await it.change(entities);
    return it;
  }

  constructor(options) {
    this.options = options;
    this.project = new Project();
    this.folder = `specs/migrations/s/${options.storage}`;
  }

  /** Writes the spec and the migration that is due, or throws what `generate` would report. */
  generate(entities, ...allowed) {
    const spec = { mcpgen: 1, name: "s", storage: this.options.storage, entities };
    this.project.write({ "specs/s.yaml": stringify(spec, { aliasDuplicateObjects: false }) });
    const [problems, disk] = [new Problems(), new Disk()];
    const server = resolveServer(
      loadSpec(this.project.path("specs/s.yaml"), disk, problems),
      disk,
      problems,
    );
    const history = problems.failed ? undefined : historyOf(server, allowed, disk, problems);
    if (problems.failed)
      throw new Error(
        problems.diagnostics.map((it) => `${it.code}: ${it.message}; ${it.hint}`).join("\n"),
      );
    const due = [...history.pendingFiles].map(([file, text]) => [
      file.slice(this.project.root.length),
      text,
    ]);
    this.project.write(Object.fromEntries(due));
    this.server = server;
    this.migrations = history.migrations.get(this.options.storage);
    return due.find(([file]) => file.endsWith(".sql"))?.[1];
  }

  /** Starts a server's store on the last generated spec. It has a repository for each entity. */
  async open() {
    const { server, migrations } = this;
    const tables = server.entities.map((entity) => indexedTable(server, entity));
    // A throwaway store on a server would drop its tables when a migration is refused.
    const { scratch, ...lasting } = this.options;
    const isOnServer = lasting.storage !== "sqlite";
    if (isOnServer) await this.sql("select 1");
    const backend = await openBackend(isOnServer ? lasting : this.options, {
      root: new URL(import.meta.url),
      storages: [
        sqliteStorage("", migrations),
        postgresStorage("", migrations, { timeoutMs: 30_000, schema: basename(scratch) }),
        mysqlStorage("", migrations, { timeoutMs: 30_000 }),
      ],
      tables,
      store: (records) => Object.fromEntries(tables.map((table) => [table.entity, records(table)])),
    });
    this.close = backend.close;
    onTestFinished(() => backend.close().catch(() => undefined));
    return (this.store = backend.store);
  }

  async change(entities, ...allowed) {
    this.generate(entities, ...allowed);
    return this.open();
  }

  async all(entity) {
    return (await this.store[entity].search()).items;
  }

  /** Runs a query or a script as another program. Numbers come back as texts. */
  async sql(text) {
    const asTexts = (rows = []) =>
      rows.map((row) => row.map((it) => (it === null ? it : String(it))));
    if (this.options.storage === "postgres") return asTexts(await inPostgres(this.options, text));
    if (this.options.storage === "mysql")
      return asTexts(
        await runMysql(
          this.options.database,
          `set sql_mode = concat(@@sql_mode, ',ANSI_QUOTES,PIPES_AS_CONCAT'); ${inMysqlTypes(text)}`,
        ),
      );
    const file = new Sqlite(`${this.options.scratch}/store.db`);
    try {
      return /^\s*select/.test(text)
        ? asTexts(file.prepare(text).raw().all())
        : void file.exec(text);
    } finally {
      file.close();
    }
  }

  /** A trigger of the user's, which notes each insert in the table `log`. */
  addTrigger(table, column) {
    const note = `insert into log values (new.${column});`;
    if (this.options.storage === "mysql")
      return this.sql(
        `create table log (entry text); create trigger my_trigger after insert on ${table} for each row ${note}`,
      );
    return this.sql(
      this.options.storage === "sqlite"
        ? `create table log (entry text); create trigger my_trigger after insert on ${table} begin ${note} end`
        : `create table log (entry text);
           create function note() returns trigger language plpgsql as $$ begin ${note} return new; end $$;
           create trigger my_trigger after insert on ${table} for each row execute function note()`,
    );
  }

  /** The names of the indexes, triggers and views that start with `my_`. */
  async objects() {
    const rows = await this.sql(
      this.options.storage === "sqlite"
        ? "select name from sqlite_schema"
        : this.options.storage === "mysql"
          ? `select table_name from information_schema.views where table_schema = database()
           union select index_name from information_schema.statistics where table_schema = database()
           union select trigger_name from information_schema.triggers where trigger_schema = database()`
          : `select relname from pg_class where relnamespace = quote_ident(current_schema())::regnamespace
           union all select tgname from pg_trigger join pg_class on pg_class.oid = tgrelid where relnamespace = quote_ident(current_schema())::regnamespace`,
    );
    return rows
      .flat()
      .filter((name) => /^my_(?!.*(?:pkey|seq))/.test(name))
      .sort((a, b) => a.localeCompare(b));
  }

  /** All definitions and all rows. */
  async dump() {
    const [isSqlite, isMysql] = ["sqlite", "mysql"].map((it) => this.options.storage === it);
    const schema = await this.sql(
      isSqlite
        ? "select sql from sqlite_schema order by name"
        : isMysql
          ? mysqlSchema
          : `select concat_ws(' ', table_name, column_name, data_type, is_nullable, column_default) from information_schema.columns where table_schema = current_schema()
           union all select indexdef from pg_indexes where schemaname = current_schema()
           union all select conname || pg_get_constraintdef(oid) from pg_constraint where connamespace = quote_ident(current_schema())::regnamespace order by 1`,
    );
    const names = await this.sql(
      isSqlite
        ? "select name from sqlite_schema where type = 'table' and name not glob '_mcpgen_words*'"
        : isMysql
          ? "select table_name from information_schema.tables where table_schema = database() and table_type <> 'VIEW'"
          : "select tablename from pg_tables where schemaname = current_schema()",
    );
    const rows = {};
    for (const [name] of names)
      rows[name] = (
        await this.sql(
          isSqlite || isMysql ? `select * from "${name}"` : `select it::text from "${name}" as it`,
        )
      )
        .map(String)
        .sort();
    return { schema, rows, objects: await this.objects() };
  }

  /** Makes the snapshot what the first release would have written. */
  toFormat1() {
    const file = `${this.folder}/snapshot.json`;
    const later = ["digest", "choices", "renamedFrom", "renamedValues", "hasDefault"];
    const snapshot = JSON.parse(this.project.read(file), (key, value) =>
      later.includes(key) ? undefined : value,
    );
    this.project.write({ [file]: JSON.stringify({ ...snapshot, format: 1 }) });
  }
}
