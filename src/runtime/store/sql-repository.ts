import { sql } from "kysely";
import type { Context } from "../context.js";
import { ToolError } from "../errors.js";
import { quote, series } from "../text/wording.js";
import type { Json, Values } from "../values/json.js";
import { toColumn } from "./codec.js";
import type { Database, Sql } from "./database.js";
import { distinct } from "./distinct.js";
import { allOf, Expressions } from "./expressions.js";
import type { AnyHooks } from "./hooks.js";
import type {
  AnyCondition,
  Distinct,
  Guard,
  Page,
  Query,
  Scope,
  UpdateOptions,
} from "./repository.js";
import { conditionsText } from "./scope.js";
import { search } from "./search.js";
import { insertStatement } from "./statements.js";
import { argumentName, nounOf, type Table, uniqueGroups } from "./table.js";
import { changedValues, newRecord } from "./writes.js";

export class SqlRepository<Store> {
  readonly #database: Database;
  readonly #on: Expressions;
  readonly #hooks: AnyHooks<Store>;
  readonly #contextOn: (transaction: Database) => Context<Store>;

  constructor(
    database: Database,
    table: Table,
    hooks: AnyHooks<Store>,
    contextOn: (transaction: Database) => Context<Store>,
  ) {
    this.#database = database;
    this.#on = Expressions.of(table, database.dialect);
    this.#hooks = hooks;
    this.#contextOn = contextOn;
  }

  get(key: Values, scope: Scope<AnyCondition> = {}): Promise<Values> {
    return this.#read(this.#database, key, scope);
  }

  search(query: Query<string, AnyCondition> = {}): Promise<Page<Values>> {
    return search(this.#database, this.#on, query);
  }

  distinct(path: string, options: Distinct<AnyCondition> = {}): Promise<Json[]> {
    return distinct(this.#database, this.#on, path, options);
  }

  create(given: Values): Promise<Values> {
    const { table } = this.#on;
    return this.#database.transaction(async (transaction) => {
      const replaced = await this.#hooks.beforeCreate?.(given, this.#contextOn(transaction));
      const record = newRecord(table, replaced ?? given);
      await this.#refuseDuplicates(transaction, record, record);
      const after = await this.#write(transaction, insertStatement(this.#on, record));
      transaction.changes.push({ table, after: structuredClone(after) });
      await this.#hooks.afterCreate?.(after, this.#contextOn(transaction));
      return after;
    });
  }

  update(
    key: Values,
    changes: Values,
    options: UpdateOptions<string, AnyCondition> = {},
  ): Promise<Values> {
    const on = this.#on;
    const { clear = [] } = options;
    return this.#database.transaction(async (transaction) => {
      let before = await this.#read(transaction, key, options);
      const replaced = await this.#hooks.beforeUpdate?.(
        { before, changes, clear },
        this.#contextOn(transaction),
      );
      // The hook may have written to this very record.
      if (this.#hooks.beforeUpdate) before = await this.#read(transaction, key, {});
      const changed = changedValues(on.table, before, replaced ?? changes, clear);
      const assignments = Object.entries(changed).map(
        ([name, value]) => sql`${on.columns([name])} = ${toColumn(on.field(name), value)}`,
      );
      if (assignments.length === 0) return before;
      const itself = this.#matching(key);
      await this.#refuseDuplicates(
        transaction,
        { ...before, ...changed },
        changed,
        sql`(${itself}) is not true`,
      );
      const after = await this.#write(
        transaction,
        sql`update ${on.from} set ${sql.join(assignments)} where ${itself}`,
      );
      transaction.changes.push({ table: on.table, ...structuredClone({ before, after }) });
      await this.#hooks.afterUpdate?.({ before, after }, this.#contextOn(transaction));
      return after;
    });
  }

  delete(key: Values, guard: Guard<AnyCondition> = {}): Promise<Values> {
    const { table, from } = this.#on;
    return this.#database.transaction(async (transaction) => {
      const stored = await this.#read(transaction, key, guard);
      await this.#hooks.beforeDelete?.(stored, this.#contextOn(transaction));
      const before = await this.#write(
        transaction,
        sql`delete from ${from} where ${this.#matching(key)}`,
      );
      transaction.changes.push({ table, before: structuredClone(before) });
      await this.#hooks.afterDelete?.(before, this.#contextOn(transaction));
      return before;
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
      sql`select ${this.#on.allColumns} from ${on.from} where ${matching}`,
    );
    const noun = nounOf(on.table);
    if (!row) {
      const scope = conditionsText(on.table, where);
      throw new ToolError(
        "not_found",
        `No ${noun}${scope && ` whose ${scope}`} has ${this.#describe(key, Object.keys(key))}.`,
      );
    }

    const record = this.#on.decode(row);
    const [name] = Object.entries(on.table.fields).find(([, { auto }]) => auto === "version") ?? [];
    if (name !== undefined && version !== undefined && record[name] !== version) {
      const current = quote(record[name]);
      throw new ToolError("conflict", `${name} ${version} is stale: the ${noun} is at ${current}.`);
    }
    return record;
  }

  async #write(database: Database, statement: Sql): Promise<Values> {
    const [row] = await database.query(sql`${statement} returning ${this.#on.allColumns}`);
    if (!row) throw new Error(`A write to ${this.#on.table.name} touched no row`);
    return this.#on.decode(row);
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
