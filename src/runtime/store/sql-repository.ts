import { sql } from "kysely";
import type { Context } from "../access/context.js";
import { hiddenByAll } from "../access/grants.js";
import type { Rule } from "../access/rules.js";
import { aggregate } from "../query/aggregate.js";
import { explainingFaults } from "../query/computed.js";
import type { Database, Transaction } from "../query/database.js";
import { distinct } from "../query/distinct.js";
import type { Restricted, Unrestricted } from "../query/expressions.js";
import type {
  Aggregation,
  Distinct,
  Groups,
  Iteration,
  Page,
  Query,
  Scope,
} from "../query/requests.js";
import { advanceKeySequence } from "../schema/inserts.js";
import type { AnyCondition } from "../values/condition.js";
import type { Json, Values } from "../values/json.js";
import { changedValues, databaseFilledFields, newRecord } from "../values/record-changes.js";
import type { Table } from "../values/table.js";
import { type DeleteTarget, Deletion } from "./deletion.js";
import { intendedChanges, withoutUndefined } from "./hook-values.js";
import type { AnyHooks } from "./hooks.js";
import { iterate, invalidateReadAhead, type TextQueue } from "./iterate.js";
import { keyOf, matchingKey } from "./lookups.js";
import { readNoteOf, withReadNote, writeNoteOf, withWriteNote } from "./notes.js";
import {
  rulesAllowingWrite,
  matchingRules,
  readOnlyRecordError,
  requirePermission,
} from "./permissions.js";
import { readRestricted, readUnrestricted, searchRestricted } from "./reads.js";
import { type Referrer, splitSelfReferences } from "./references.js";
import type { Guard, Linked, UpdateOptions } from "./repository.js";
import { insertRow, updateRow } from "./row-writes.js";
import { pageOrAll, valuesOrAll } from "./unpaged.js";
import { WriteGuard } from "./write-guard.js";

/** The rest of the store, as a write uses it inside its transaction. */
export interface StoreEnvironment<Store> {
  createContext(transaction: Database): Context<Store>;
  repositoryFor(transaction: Database, table: Table): SqlRepository<Store>;
  referrersOf(table: Table): readonly Referrer[];
  readonly createQueue: () => TextQueue;
  /** An IANA name. */
  readonly timeZone: string;
}

/** A whole record, and the fields of it that the caller may not see. */
interface StoredRecord {
  readonly record: Values;
  readonly hidden: readonly string[];
}

export class SqlRepository<Store> {
  readonly #database: Database;

  readonly #restricted: Restricted;
  readonly #unrestricted: Unrestricted;
  readonly #hooks: AnyHooks<Store>;
  readonly #environment: StoreEnvironment<Store>;

  constructor(
    database: Database,
    restricted: Restricted,
    hooks: AnyHooks<Store>,
    environment: StoreEnvironment<Store>,
  ) {
    this.#database = database;
    this.#restricted = restricted;
    this.#unrestricted = restricted.unrestricted;
    this.#hooks = hooks;
    this.#environment = environment;
  }

  async get(key: Values, options: Scope<AnyCondition> & Linked = {}): Promise<Values> {
    const all = { ...options, with: this.#extraPaths(options) };
    return this.#explained(readRestricted(this.#database, this.#readable, key, all));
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

  async create(given: Values, options: Linked = {}): Promise<Values> {
    const [unrestricted, restricted] = [this.#unrestricted, this.#restricted];
    const writers = rulesAllowingWrite(restricted, "create", given);
    return this.#write(async (transaction) => {
      const guard = new WriteGuard(transaction, restricted, writers);
      const draft = withoutUndefined(given);
      const replaced = await guard.aroundHook(given, [], () =>
        this.#hooks.beforeCreate?.(draft, this.#environment.createContext(transaction)),
      );
      const record = newRecord(unrestricted.table, replaced ?? draft);
      const [others, selfReferences] = splitSelfReferences(restricted, record);
      await guard.checkReferences(others);
      const unknown = [
        ...Object.keys(selfReferences),
        ...databaseFilledFields(unrestricted.table, record),
      ];
      const after = await guard.write({ record, written: record, unknown }, () =>
        insertRow(transaction, unrestricted, record),
      );
      await guard.checkReferences(selfReferences);
      const hidden = await guard.checkStored(after);
      await advanceKeySequence(transaction, unrestricted.table, [record]);
      transaction.changes.push({ table: unrestricted.table, after: structuredClone(after) });
      await this.#hooks.afterCreate?.(after, this.#environment.createContext(transaction));
      return this.#toResult(
        transaction,
        restricted.includingCreated,
        { record: after, hidden },
        options,
      );
    });
  }

  async update(
    key: Values,
    changes: Values,
    options: UpdateOptions<string, AnyCondition> & Linked = {},
  ): Promise<Values> {
    const { clear = [] } = options;
    const allowed = rulesAllowingWrite(this.#restricted, "update", changes, clear);
    return this.#write(async (transaction) => {
      const { record, writers } = await this.#findWritable(
        transaction,
        key,
        options,
        allowed,
        "change",
      );
      const after = await this.#applyUpdate(transaction, writers, record, changes, clear);
      return this.#toResult(transaction, this.#restricted, after, options);
    });
  }

  async delete(key: Values, guard: Guard<AnyCondition> = {}): Promise<Values> {
    const allowed = requirePermission(this.#restricted, "delete");
    return this.#write(async (transaction) => {
      const { record, hidden } = await this.#findWritable(
        transaction,
        key,
        guard,
        allowed,
        "delete",
      );
      const before = await new Deletion(transaction).remove(
        this.#deleteTarget(transaction),
        record,
      );
      return this.#toResult(
        transaction,
        this.#restricted,
        { record: before, hidden },
        { computed: false },
      );
    });
  }

  #write(work: (transaction: Transaction) => Promise<Values>): Promise<Values> {
    return this.#explained(this.#database.transaction(work).finally(invalidateReadAhead));
  }

  #explained<T>(work: Promise<T>): Promise<T> {
    return explainingFaults(this.#database.dialect, work);
  }

  /** Returns what a record is read with, besides its stored fields. */
  #extraPaths({ with: paths = [], computed = true }: Linked): readonly string[] {
    const fields = computed && this.#restricted.table.computed;
    return fields ? [...Object.keys(fields), ...paths] : paths;
  }

  #withSelect<Q extends Iteration<string, AnyCondition>>(query: Q): Q {
    return query.select ? query : { ...query, select: this.#restricted.wholeRecord };
  }

  get #readable(): Restricted {
    requirePermission(this.#restricted, "read");
    return this.#restricted;
  }

  /** Reads a record that the caller can see, with those of the `allowed` rules that it matches. */
  async #findWritable(
    transaction: Transaction,
    key: Values,
    guard: Guard<AnyCondition>,
    allowed: readonly Rule[],
    verb: "change" | "delete",
  ): Promise<StoredRecord & { writers: readonly Rule[] }> {
    const restricted = this.#restricted;
    const shown = await readRestricted(transaction, restricted, key, { ...guard, with: [] });
    const seesAllFields = restricted.readers.every(({ hide }) => hide.length === 0);
    const record = seesAllFields
      ? shown
      : await readUnrestricted(transaction, this.#unrestricted, key, {});
    const readers =
      restricted.readers.length > 1
        ? await matchingRules(transaction, restricted, restricted.readers, record)
        : restricted.readers;
    const writers = allowed.filter((rule) => readers.includes(rule));
    if (writers.length === 0) throw readOnlyRecordError(restricted, verb);
    return { record, hidden: hiddenByAll(readers), writers };
  }

  async #applyUpdate(
    transaction: Transaction,
    writers: readonly Rule[],
    found: Values,
    changes: Values,
    clear: readonly string[],
  ): Promise<StoredRecord> {
    const [unrestricted, key] = [this.#unrestricted, keyOf(this.#unrestricted.table, found)];
    const guard = new WriteGuard(transaction, this.#restricted, writers);
    const given = withoutUndefined(changes);
    const replaced = await guard.aroundHook(changes, clear, () =>
      this.#hooks.beforeUpdate?.(
        { before: structuredClone(found), changes: given, clear },
        this.#environment.createContext(transaction),
      ),
    );
    // The hook may have written to this very record.
    const before = this.#hooks.beforeUpdate
      ? await readUnrestricted(transaction, unrestricted, key, {})
      : found;
    const intended = replaced
      ? intendedChanges(unrestricted.table.fields, found, changes, replaced)
      : given;
    const changed = changedValues(unrestricted.table, before, intended, clear);
    if (Object.keys(changed).length === 0)
      return { record: before, hidden: await guard.checkStored(before) };
    await guard.checkReferences(changed);
    const record = { ...before, ...changed };
    const after = await guard.write(
      { record, written: changed, others: sql`(${matchingKey(unrestricted, key)}) is not true` },
      () => updateRow(transaction, unrestricted, key, before, changed),
    );
    const hidden = await guard.checkStored(after);
    transaction.changes.push({ table: unrestricted.table, ...structuredClone({ before, after }) });
    await this.#hooks.afterUpdate?.(
      { before, after },
      this.#environment.createContext(transaction),
    );
    return { record: after, hidden };
  }

  #deleteTarget(transaction: Transaction): DeleteTarget {
    const environment = this.#environment;
    const context = () => environment.createContext(transaction);
    return {
      restricted: this.#restricted,
      referrers: environment.referrersOf(this.#restricted.table),
      beforeDelete: (record) => this.#hooks.beforeDelete?.(record, context()),
      afterDelete: (record) => this.#hooks.afterDelete?.(record, context()),
      clearField: (writers, record, name) =>
        this.#applyUpdate(transaction, writers, record, {}, [name]),
      targetFor: (table) =>
        environment.repositoryFor(transaction, table).#deleteTarget(transaction),
    };
  }

  async #toResult(
    transaction: Database,
    restricted: Restricted,
    { record, hidden }: StoredRecord,
    options: Linked,
  ): Promise<Values> {
    const note = writeNoteOf(record);
    const [key, paths] = [keyOf(restricted.table, record), this.#extraPaths(options)];
    // A record with a write note may no longer be readable, and one without a key cannot be found.
    const found =
      paths.length > 0 && note === undefined && Object.keys(key).length > 0
        ? await readRestricted(transaction, restricted, key, { with: paths })
        : record;
    const shown = Object.entries(found).filter(([name]) => !hidden.includes(name));
    return withWriteNote(withReadNote(Object.fromEntries(shown), readNoteOf(found)), note);
  }
}
