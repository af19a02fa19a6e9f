import { sql } from "kysely";
import type { Context } from "../context.js";
import type { Json, Values } from "../values/json.js";
import { aggregate } from "./aggregate.js";
import type { Database, Sql, Transaction } from "./database.js";
import { distinct } from "./distinct.js";
import { Expressions } from "./expressions.js";
import type { AnyHooks } from "./hooks.js";
import { matchingKey, readRecord, refuseDuplicates } from "./lookups.js";
import { blockedBy, type Referrer, refuseDangling } from "./references.js";
import type {
  Aggregation,
  AnyCondition,
  Distinct,
  Groups,
  Guard,
  Linked,
  Page,
  Query,
  Scope,
  UpdateOptions,
} from "./repository.js";
import { search } from "./search.js";
import { catchUpKeys, insertStatement } from "./statements.js";
import type { Table } from "./table.js";
import { changedValues, newRecord } from "./writes.js";

/** The rest of the store, as a write reaches it from inside its transaction. */
export interface Surroundings<Store> {
  contextOn(transaction: Database): Context<Store>;
  repositoryOn(transaction: Database, table: Table): SqlRepository<Store>;
  referrersOf(table: Table): readonly Referrer[];
}

export class SqlRepository<Store> {
  readonly #database: Database;
  readonly #on: Expressions;
  readonly #hooks: AnyHooks<Store>;
  readonly #around: Surroundings<Store>;

  constructor(
    database: Database,
    table: Table,
    hooks: AnyHooks<Store>,
    around: Surroundings<Store>,
  ) {
    this.#database = database;
    this.#on = Expressions.of(table, database.dialect);
    this.#hooks = hooks;
    this.#around = around;
  }

  get(key: Values, options: Scope<AnyCondition> & Linked = {}): Promise<Values> {
    return readRecord(this.#database, this.#on, key, options);
  }

  search(query: Query<string, AnyCondition> = {}): Promise<Page<Values>> {
    return search(this.#database, this.#on, query);
  }

  distinct(path: string, options: Distinct<AnyCondition> = {}): Promise<Json[]> {
    return distinct(this.#database, this.#on, path, options);
  }

  aggregate(query: Aggregation<string, AnyCondition, string> = {}): Promise<Groups> {
    return aggregate(this.#database, this.#on, query);
  }

  create(given: Values, options: Linked = {}): Promise<Values> {
    const on = this.#on;
    return this.#database.transaction(async (transaction) => {
      const replaced = await this.#hooks.beforeCreate?.(given, this.#around.contextOn(transaction));
      const record = newRecord(on.table, replaced ?? given);
      await refuseDuplicates(transaction, on, record, record);
      const after = (await this.#write(transaction, insertStatement(on, [record]))) ?? record;
      await refuseDangling(transaction, on.table, record);
      await catchUpKeys(transaction, on.table, [record]);
      transaction.changes.push({ table: on.table, after: structuredClone(after) });
      await this.#hooks.afterCreate?.(after, this.#around.contextOn(transaction));
      return this.#linked(transaction, after, options);
    });
  }

  update(
    key: Values,
    changes: Values,
    options: UpdateOptions<string, AnyCondition> & Linked = {},
  ): Promise<Values> {
    const on = this.#on;
    const { clear = [] } = options;
    return this.#database.transaction(async (transaction) => {
      let before = await readRecord(transaction, on, key, { ...options, with: [] });
      const replaced = await this.#hooks.beforeUpdate?.(
        { before, changes, clear },
        this.#around.contextOn(transaction),
      );
      // The hook may have written to this very record.
      if (this.#hooks.beforeUpdate) before = await readRecord(transaction, on, key, {});
      const changed = changedValues(on.table, before, replaced ?? changes, clear);
      const assignments = Object.entries(changed).map(
        ([name, value]) => sql`${on.columns([name])} = ${on.written(name, value)}`,
      );
      if (assignments.length === 0) return this.#linked(transaction, before, options);
      const itself = matchingKey(on, key);
      await refuseDuplicates(
        transaction,
        on,
        { ...before, ...changed },
        changed,
        sql`(${itself}) is not true`,
      );
      await refuseDangling(transaction, on.table, changed);
      const after =
        (await this.#write(
          transaction,
          sql`update ${on.from} set ${sql.join(assignments)} where ${itself}`,
        )) ?? before;
      transaction.changes.push({ table: on.table, ...structuredClone({ before, after }) });
      await this.#hooks.afterUpdate?.({ before, after }, this.#around.contextOn(transaction));
      return this.#linked(transaction, after, options);
    });
  }

  delete(key: Values, guard: Guard<AnyCondition> = {}): Promise<Values> {
    return this.#database.transaction(async (transaction) =>
      this.#remove(transaction, await readRecord(transaction, this.#on, key, guard), new Set()),
    );
  }

  /** `doomed` holds the records on their way out, so that a ring of references ends. */
  async #remove(transaction: Transaction, record: Values, doomed: Set<string>): Promise<Values> {
    const { table, from } = this.#on;
    doomed.add(this.#identity(record));
    await this.#hooks.beforeDelete?.(record, this.#around.contextOn(transaction));
    for (const referrer of this.#around.referrersOf(table)) {
      await this.#around
        .repositoryOn(transaction, referrer.table)
        .#release(transaction, referrer, record[table.key[0] ?? ""], doomed);
    }
    const before =
      (await this.#write(
        transaction,
        sql`delete from ${from} where ${matchingKey(this.#on, this.#keyOf(record))}`,
      )) ?? record;
    transaction.changes.push({ table, before: structuredClone(before) });
    await this.#hooks.afterDelete?.(before, this.#around.contextOn(transaction));
    return before;
  }

  /** Deals with this table's records that refer to a key, one by one, so that their hooks run too. */
  async #release(
    transaction: Transaction,
    referrer: Referrer,
    key: Json | undefined,
    doomed: Set<string>,
  ): Promise<void> {
    const { name, ref } = referrer;
    const hasKey = this.#on.table.key.length > 0;
    // Records without a key cannot be written one by one, so the database's own rule takes them.
    if (!hasKey && ref.onDelete !== "restrict") return;
    let cursor: string | undefined;
    do {
      const page = await this.search({ where: [[name, "eq", key]], cursor });
      for (const record of page.items) {
        if (hasKey && doomed.has(this.#identity(record))) continue;
        if (ref.onDelete === "restrict") throw blockedBy(referrer, ref.table(), page.total);
        await (ref.onDelete === "cascade"
          ? this.#remove(transaction, record, doomed)
          : this.update(this.#keyOf(record), {}, { clear: [name] }));
      }
      cursor = page.nextCursor;
    } while (cursor !== undefined);
  }

  #keyOf(record: Values): Values {
    const [group = []] = [this.#on.table.key, ...(this.#on.table.unique ?? [])].filter(
      (it) => it.length > 0,
    );
    return Object.fromEntries(group.map((name) => [name, record[name]]));
  }

  #identity(record: Values): string {
    return JSON.stringify([this.#on.table.name, this.#keyOf(record)]);
  }

  async #linked(transaction: Database, record: Values, options: Linked): Promise<Values> {
    return options.with?.length
      ? readRecord(transaction, this.#on, this.#keyOf(record), { with: options.with })
      : record;
  }

  async #write(transaction: Database, statement: Sql): Promise<Values | undefined> {
    const [row] = await transaction.query(sql`${statement} returning ${this.#on.allColumns}`);
    return row && this.#on.decode(row);
  }
}
