import { ToolError } from "../common/errors.js";
import { aggregate } from "../query/aggregate.js";
import { explainingFaults } from "../query/computed.js";
import type { Database, Transaction } from "../query/database.js";
import { distinct } from "../query/distinct.js";
import type { Restricted } from "../query/expressions.js";
import type {
  Aggregation,
  Distinct,
  Groups,
  Iteration,
  Page,
  Query,
  Scope,
} from "../query/requests.js";
import { refuseBrokenChecks } from "../rules/stored.js";
import type { AnyCondition } from "../values/condition.js";
import type { Action } from "../values/grant.js";
import type { Json, Values } from "../values/json.js";
import type { Table } from "../values/table.js";
import { type AnyUpdateItem, type AnyUpsertItem, BatchWriter } from "./batch-writer.js";
import type { StoreEnvironment } from "./environment.js";
import { errorAt, forEachItem } from "./items.js";
import { iterate, invalidateReadAhead } from "./iterate.js";
import { findRecord, readRecords, slicesOf } from "./lookups.js";
import { requirePermission } from "./permissions.js";
import { readRestricted, searchRestricted } from "./reads.js";
import { RecordWriter, type StoredRecord, type Upserted } from "./record-writer.js";
import type { DeleteItem, Guard, Linked, UpdateOptions, UpsertResult } from "./repository.js";
import { lockRules } from "./table-graph.js";
import { pageOrAll, valuesOrAll } from "./unpaged.js";
import { writeResults } from "./write-results.js";
import { partsOf, type Written } from "./written.js";

type Scoped = Scope<AnyCondition> & Linked;

/** How to write one item, and how to write many at once if the caller may take all of `actions`. */
interface Plan<Store, Item, Result> {
  readonly actions: readonly Action[];
  one(writer: RecordWriter<Store>, item: Item): Promise<Result>;
  all(writer: BatchWriter<Store>, items: readonly Item[]): Promise<Result[]>;
}

export class SqlRepository<Store> {
  readonly #database: Database;
  readonly #table: Table;
  readonly #environment: StoreEnvironment<Store>;

  constructor(database: Database, table: Table, environment: StoreEnvironment<Store>) {
    this.#database = database;
    this.#table = table;
    this.#environment = environment;
  }

  async get(key: Values, options: Scoped = {}): Promise<Values> {
    const all = { ...options, with: this.#extraPaths(options) };
    if ("changes" in this.#database) await this.#lockBeforeRows();
    return this.#explained(readRestricted(this.#database, this.#readable, key, all));
  }

  async getMany(keys: readonly Values[], options: Scoped = {}): Promise<(Values | undefined)[]> {
    const [database, source] = [this.#database, this.#readable];
    const all = { ...options, with: this.#extraPaths(options) };
    if ("changes" in database) await this.#lockBeforeRows();
    const found = await this.#explained(readRecords(database, source, keys, all));
    // A database may take a key for equal that is spelled in another way.
    for (const [at, key] of keys.entries())
      found[at] ??= await this.#explained(findRecord(database, source, key, all)).catch(
        (error: unknown) => Promise.reject(errorAt("items", at, error)),
      );
    return found;
  }

  async search(query: Query<string, AnyCondition> = {}): Promise<Page<Values>> {
    return pageOrAll(this.#withSelect(query), "records", (it) =>
      this.#explained(searchRestricted(this.#database, this.#readable, it)),
    );
  }

  async *iterate(query: Iteration<string, AnyCondition> = {}): AsyncIterable<Values> {
    yield* iterate(
      this.#database,
      this.#readable,
      this.#withSelect(query),
      this.#environment.createQueue,
    );
  }

  async distinct(path: string, options: Distinct<AnyCondition> = {}): Promise<Json[]> {
    return valuesOrAll(options, (it) =>
      this.#explained(distinct(this.#database, this.#readable, path, it)),
    );
  }

  async aggregate(query: Aggregation<string, AnyCondition, string> = {}): Promise<Groups> {
    return pageOrAll(query, "groups", (it) =>
      this.#explained(aggregate(this.#database, this.#readable, it, this.#environment.timeZone)),
    );
  }

  async create(given: Written, options: Linked = {}): Promise<Values> {
    requirePermission(this.#restricted, "create");
    return this.#write(async (transaction) => {
      const stored = await this.#writeOne(transaction, (writer) => writer.create(given));
      return this.#result(transaction, { ...stored, created: true }, options, [given]);
    });
  }

  async update(
    key: Values,
    changes: Written,
    options: UpdateOptions<string, AnyCondition> & Linked = {},
  ): Promise<Values> {
    requirePermission(this.#restricted, "update");
    return this.#write(async (transaction) => {
      const stored = await this.#writeOne(transaction, (it) => it.update(key, changes, options));
      return this.#result(transaction, stored, options);
    });
  }

  async upsert(
    key: Values,
    changes: Written,
    options: Pick<AnyUpsertItem, "clear"> & Linked = {},
  ): Promise<UpsertResult<Values>> {
    return this.#write(async (transaction) => {
      const stored = await this.#writeOne(transaction, (writer) =>
        writer.upsert(key, changes, options.clear),
      );
      return { record: await this.#result(transaction, stored, options), created: stored.created };
    }, true);
  }

  async delete(key: Values, guard: Guard<AnyCondition> = {}): Promise<Values> {
    requirePermission(this.#restricted, "delete");
    return this.#write(async (transaction) => {
      const stored = await this.#writeOne(transaction, (writer) => writer.delete(key, guard));
      return this.#result(transaction, stored, { computed: false });
    });
  }

  async restore(key: Values, options: Guard<AnyCondition> & Linked = {}): Promise<Values> {
    return this.#write(async (transaction) => {
      const stored = await this.#writeOne(transaction, (writer) => writer.restore(key, options));
      return this.#result(transaction, stored, options);
    });
  }

  async createMany(items: readonly Written[], options: Linked = {}): Promise<Values[]> {
    return this.#write(async (transaction) => {
      const stored = await this.#writeAll(transaction, items, {
        actions: ["create"],
        one: (writer, item) => writer.create(item),
        all: (writer, some) => writer.create(some),
      });
      const created = stored.map((it) => ({ ...it, created: true }));
      return this.#results(transaction, created, options, items);
    }, true);
  }

  async updateMany(items: readonly AnyUpdateItem[], options: Scoped = {}): Promise<Values[]> {
    const { where } = options;
    return this.#write(async (transaction) => {
      const stored = await this.#writeAll(transaction, items, {
        actions: ["update"],
        one: (writer, { key, changes, ...own }) =>
          writer.update(key, changes, { ...options, ...own }),
        all: (writer, some) => writer.update(some, where),
      });
      return this.#results(transaction, stored, options);
    }, true);
  }

  async upsertMany(
    items: readonly AnyUpsertItem[],
    options: Linked = {},
  ): Promise<UpsertResult<Values>[]> {
    return this.#write(async (transaction) => {
      const stored = await this.#writeAll(transaction, items, {
        actions: ["create", "update"],
        one: (writer, { key, changes, clear }) => writer.upsert(key, changes, clear),
        all: (writer, some) => writer.upsert(some),
      });
      const records = await this.#results(transaction, stored, options);
      return records.map((record, at) => ({ record, created: stored[at]?.created === true }));
    }, true);
  }

  async deleteMany(
    items: readonly DeleteItem<Values>[],
    scope: Scope<AnyCondition> = {},
  ): Promise<Values[]> {
    return this.#write(async (transaction) => {
      const stored = await this.#writeAll(transaction, items, {
        actions: ["delete"],
        one: (writer, { key, version }) => writer.delete(key, { ...scope, version }),
        all: (writer, some) => writer.delete(some, scope.where),
      });
      return this.#results(transaction, stored, { computed: false });
    }, true);
  }

  /** A write that first checks whether its record exists, or that locks many rows, is `isSerial` on any table. */
  #write<T>(work: (transaction: Transaction) => Promise<T>, isSerial = false): Promise<T> {
    const done = this.#database.transaction(async (transaction) => {
      if (isSerial || this.#environment.needsLock(this.#table)) await lockRules(transaction);
      return work(transaction);
    });
    return this.#explained(done.finally(invalidateReadAhead));
  }

  /** A read in a transaction locks its row, which must not come before the lock of the rules. */
  async #lockBeforeRows(): Promise<void> {
    if (this.#environment.needsLock(this.#table)) await lockRules(this.#database);
  }

  /** The checks that read other records wait until all that the write leads to has been done. */
  async #checked<T>(transaction: Transaction, write: () => Promise<T>): Promise<T> {
    const { dependents } = this.#environment;
    const start = transaction.changes.length;
    const result = await write();
    if (dependents.length > 0)
      await refuseBrokenChecks(
        transaction,
        dependents,
        transaction.changes.slice(start),
        this.#environment,
      );
    return result;
  }

  #writeOne<T>(
    transaction: Transaction,
    write: (writer: RecordWriter<Store>) => Promise<T>,
  ): Promise<T> {
    const writer = new RecordWriter(transaction, this.#table, this.#environment);
    return this.#checked(transaction, () => write(writer));
  }

  async #writeAll<Item, Result>(
    transaction: Transaction,
    items: readonly Item[],
    plan: Plan<Store, Item, Result>,
  ): Promise<Result[]> {
    const [table, environment] = [this.#table, this.#environment];
    const inBatches = async (trial: Transaction) => {
      const [writer, results]: [BatchWriter<Store>, Result[]] = [
        new BatchWriter(trial, table, environment),
        [],
      ];
      for (const some of slicesOf(table, items))
        results.push(...(await this.#checked(trial, () => plan.all(writer, some))));
      return results;
    };
    const batched =
      items.length > 1 && BatchWriter.suits(table, environment, ...plan.actions)
        ? await transaction.transaction(inBatches).catch(unlessUnavailable)
        : undefined;
    return (
      batched ??
      forEachItem("items", items, (item) =>
        this.#explained(this.#writeOne(transaction, (writer) => plan.one(writer, item))),
      )
    );
  }

  async #result(
    transaction: Database,
    stored: StoredRecord | Upserted,
    options: Linked,
    inputs?: readonly Written[],
  ): Promise<Values> {
    const [result = {}] = await this.#results(transaction, [stored], options, inputs);
    return result;
  }

  #results(
    transaction: Database,
    stored: readonly (StoredRecord | Upserted)[],
    options: Linked,
    inputs: readonly Written[] = [],
  ): Promise<Values[]> {
    const lists = inputs.flatMap((it) => partsOf(this.#table, it).children);
    const childLimit = lists.reduce((most, [, { length }]) => Math.max(most, length), 0);
    const paths = this.#extraPaths(options);
    return writeResults(transaction, this.#restricted, stored, { with: paths, childLimit });
  }

  #explained<T>(work: Promise<T>): Promise<T> {
    return explainingFaults(this.#database.dialect, work);
  }

  /** Returns what a record is read with, besides its stored fields. */
  #extraPaths({ with: paths = [], computed = true }: Linked): readonly string[] {
    const fields = computed && this.#table.computed;
    return fields ? [...Object.keys(fields), ...paths] : paths;
  }

  #withSelect<Q extends Iteration<string, AnyCondition>>(query: Q): Q {
    return query.select ? query : { ...query, select: this.#restricted.wholeRecord };
  }

  /** Each call gets a repository for every table, and uses few of them. */
  get #restricted(): Restricted {
    return this.#environment.restricted(this.#table);
  }

  get #readable(): Restricted {
    const restricted = this.#restricted;
    requirePermission(restricted, "read");
    return restricted;
  }
}

function unlessUnavailable(error: unknown): undefined {
  if (error instanceof ToolError && error.code === "unavailable") throw error;
  return undefined;
}
