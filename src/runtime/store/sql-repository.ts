import { sql } from "kysely";
import { ToolError } from "../errors.js";
import { quote, series } from "../text/wording.js";
import type { Values } from "../values/json.js";
import { rowDecoder, toColumn } from "./codec.js";
import type { Database, Sql } from "./database.js";
import { allOf, Expressions } from "./expressions.js";
import type {
  AnyCondition,
  Guard,
  Page,
  Query,
  Repository,
  Scope,
  UpdateOptions,
} from "./repository.js";
import { search } from "./search.js";
import { argumentName, nounOf, type Table, type TableOf, uniqueGroups } from "./table.js";
import { changedValues, newRecord } from "./writes.js";

/** A table's records, typed. The types hold because every value passes through the table's fields. */
export function repository<Row, New, Key>(
  database: Database,
  table: TableOf<Row>,
): Repository<Row, New, Key>;
export function repository(database: Database, table: Table): object {
  return new SqlRepository(database, table);
}

/** Stores a checked record without asking whether it is a duplicate. */
export function insertStatement(on: Expressions, record: Values): Sql {
  const fields = Object.entries(on.table.fields);
  const values = fields.map(([name, field]) => toColumn(field, record[name]));
  return sql`insert into ${on.from} (${on.columns(Object.keys(on.table.fields))}) values (${sql.join(values)})`;
}

class SqlRepository {
  readonly #database: Database;
  readonly #on: Expressions;
  readonly #columns: Sql;
  readonly #decode: ReturnType<typeof rowDecoder>;

  constructor(database: Database, table: Table) {
    const names = Object.keys(table.fields);
    this.#database = database;
    this.#on = new Expressions(table, database.dialect);
    this.#columns = this.#on.columns(names);
    this.#decode = rowDecoder(table, names);
  }

  get(key: Values, scope: Scope<AnyCondition> = {}): Promise<Values> {
    return this.#read(this.#database, key, scope);
  }

  search(query: Query<string, AnyCondition> = {}): Promise<Page<Values>> {
    return search(this.#database, this.#on, query);
  }

  create(given: Values): Promise<Values> {
    return this.#database.transaction(async (database) => {
      const record = newRecord(this.#on.table, given);
      await this.#refuseDuplicates(database, record, record);
      return this.#write(database, insertStatement(this.#on, record));
    });
  }

  update(
    key: Values,
    changes: Values,
    options: UpdateOptions<string, AnyCondition> = {},
  ): Promise<Values> {
    const on = this.#on;
    return this.#database.transaction(async (database) => {
      const stored = await this.#read(database, key, options);
      const changed = changedValues(on.table, stored, changes, options.clear ?? []);
      const assignments = Object.entries(changed).map(
        ([name, value]) => sql`${on.columns([name])} = ${toColumn(on.field(name), value)}`,
      );
      if (assignments.length === 0) return stored;
      const itself = this.#matching(key);
      await this.#refuseDuplicates(
        database,
        { ...stored, ...changed },
        changed,
        sql`(${itself}) is not true`,
      );
      return this.#write(
        database,
        sql`update ${on.from} set ${sql.join(assignments)} where ${itself}`,
      );
    });
  }

  delete(key: Values, guard: Guard<AnyCondition> = {}): Promise<Values> {
    return this.#database.transaction(async (database) => {
      await this.#read(database, key, guard);
      return this.#write(database, sql`delete from ${this.#on.from} where ${this.#matching(key)}`);
    });
  }

  async #read(
    database: Database,
    key: Values,
    { where, version }: Guard<AnyCondition>,
  ): Promise<Values> {
    const on = this.#on;
    const matching = allOf([this.#matching(key), ...on.conditions(where)]);
    const [row] = await database.query(
      sql`select ${this.#columns} from ${on.from} where ${matching}`,
    );
    const noun = nounOf(on.table);
    if (!row)
      throw new ToolError("not_found", `No ${noun} has ${this.#describe(key, Object.keys(key))}.`);

    const record = this.#decode(row);
    const [name] = Object.entries(on.table.fields).find(([, { auto }]) => auto === "version") ?? [];
    if (name !== undefined && version !== undefined && record[name] !== version) {
      const current = quote(record[name]);
      throw new ToolError("conflict", `${name} ${version} is stale: the ${noun} is at ${current}.`);
    }
    return record;
  }

  async #write(database: Database, statement: Sql): Promise<Values> {
    const [row] = await database.query(sql`${statement} returning ${this.#columns}`);
    if (!row) throw new Error(`A write to ${this.#on.table.name} touched no row`);
    return this.#decode(row);
  }

  #matching(key: Values): Sql {
    const names = Object.keys(key).filter((name) => key[name] !== undefined);
    // Anything less than a whole key would let a write reach many records.
    if (
      !uniqueGroups(this.#on.table).some((group) => group.every((name) => names.includes(name)))
    ) {
      throw new Error(`${quote(key)} is not a key of ${this.#on.table.name}`);
    }
    return allOf(this.#on.conditions(names.map((name) => [name, "eq", key[name]])));
  }

  // Asking first, inside the transaction, names the fields on any database and compares 1.5 with 1.50.
  async #refuseDuplicates(
    database: Database,
    record: Values,
    written: Values,
    ...others: Sql[]
  ): Promise<void> {
    const on = this.#on;
    const taken: string[] = [];
    for (const group of uniqueGroups(on.table)) {
      if (
        !group.some((name) => name in written) ||
        group.some((name) => record[name] === undefined)
      )
        continue;
      const same = on.conditions(group.map((name) => [name, "eq", record[name]]));
      const rows = await database.query(
        sql`select 1 from ${on.from} where ${allOf([...same, ...others])} limit 1`,
      );
      if (rows.length > 0)
        taken.push(`Another ${nounOf(on.table)} already has ${this.#describe(record, group)}.`);
    }
    if (taken.length > 0) throw new ToolError("conflict", taken.join(" "));
  }

  #describe(record: Values, names: readonly string[]): string {
    const { table } = this.#on;
    const shown = names.filter((name) => !table.fields[name]?.hidden);
    const parts = shown.map((name) => `${argumentName(table, name)} ${quote(record[name])}`);
    return series(parts, "and") || "a value that must be unique";
  }
}
