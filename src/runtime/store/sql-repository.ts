import { sql } from "kysely";
import type { Context } from "../access/context.js";
import { hiddenByAll } from "../access/grants.js";
import type { Rule } from "../access/rules.js";
import { aggregate } from "../query/aggregate.js";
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
import { catchUpKeys } from "../schema/inserts.js";
import type { AnyCondition } from "../values/condition.js";
import type { Json, Values } from "../values/json.js";
import { changedValues, databaseFilledFields, newRecord } from "../values/record-changes.js";
import type { Table } from "../values/table.js";
import { intendedChanges, withoutUndefined } from "./hook-values.js";
import type { AnyHooks } from "./hooks.js";
import { iterate, invalidateReadAhead, type TextQueue } from "./iterate.js";
import { keyOf, matchingKey } from "./lookups.js";
import {
  rulesAllowingClear,
  clearForbiddenError,
  requireOnDeletePermission,
} from "./on-delete-permissions.js";
import {
  rulesAllowingWrite,
  matchingRules,
  readOnlyRecordError,
  requirePermission,
} from "./permissions.js";
import { readRestricted, readUnrestricted, searchRestricted, searchUnrestricted } from "./reads.js";
import { stillReferencedError, type Referrer, splitSelfReferences } from "./references.js";
import type { Guard, Linked, UpdateOptions } from "./repository.js";
import { deleteRow, insertRow, updateRow } from "./row-writes.js";
import { pageOrAll, valuesOrAll } from "./unpaged.js";
import { WriteGuard } from "./write-guard.js";
import { writeNoteOf, withWriteNote } from "./write-notes.js";

/** The rest of the store, as a write reaches it from inside its transaction. */
export interface StoreEnvironment<Store> {
  createContext(transaction: Database): Context<Store>;
  repositoryFor(transaction: Database, table: Table): SqlRepository<Store>;
  referrersOf(table: Table): readonly Referrer[];
  readonly createQueue: () => TextQueue;
}

/** What one delete keeps track of while it follows references, each record by its identity. */
interface Deletion {
  /** On their way out, so that a cycle of references ends. */
  readonly deleting: Set<string>;
  /** Their reference may not be cleared, so the delete is refused unless a cascade takes them too. */
  readonly unclearable: Set<string>;
}

/** A whole record, and the fields of it that the caller may not see. */
interface StoredRecord {
  readonly record: Values;
  readonly hidden: readonly string[];
}

const referrersPerPage = 100;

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
    return readRestricted(this.#database, this.#readable, key, options);
  }

  async search(query: Query<string, AnyCondition> = {}): Promise<Page<Values>> {
    return pageOrAll(query, "records", (it) =>
      searchRestricted(this.#database, this.#readable, it),
    );
  }

  async *iterate(query: Iteration<string, AnyCondition> = {}): AsyncIterable<Values> {
    yield* iterate(this.#database, this.#readable, query, this.#environment.createQueue);
  }

  async distinct(path: string, options: Distinct<AnyCondition> = {}): Promise<Json[]> {
    return valuesOrAll(options, (it) => distinct(this.#database, this.#readable, path, it));
  }

  async aggregate(query: Aggregation<string, AnyCondition, string> = {}): Promise<Groups> {
    return pageOrAll(query, "groups", (it) => aggregate(this.#database, this.#readable, it));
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
      await catchUpKeys(transaction, unrestricted.table, [record]);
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
      const deletion: Deletion = { deleting: new Set(), unclearable: new Set() };
      const before = await this.#remove(transaction, record, deletion);
      return this.#toResult(transaction, this.#restricted, { record: before, hidden }, {});
    });
  }

  #write(work: (transaction: Transaction) => Promise<Values>): Promise<Values> {
    return this.#database.transaction(work).finally(invalidateReadAhead);
  }

  get #readable(): Restricted {
    requirePermission(this.#restricted, "read");
    return this.#restricted;
  }

  /** A record that the caller can see, and those of the allowing rules that it is inside. */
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

  async #remove(transaction: Transaction, record: Values, deletion: Deletion): Promise<Values> {
    const { table } = this.#unrestricted;
    const { deleting, unclearable } = deletion;
    const isFirst = deleting.size === 0;
    deleting.add(this.#identity(record));
    await this.#hooks.beforeDelete?.(record, this.#environment.createContext(transaction));
    for (const referrer of this.#environment.referrersOf(table)) {
      await this.#environment
        .repositoryFor(transaction, referrer.table)
        .#applyOnDelete(transaction, referrer, record[table.key[0] ?? ""], deletion);
    }
    if (isFirst && [...unclearable].some((identity) => !deleting.has(identity)))
      throw clearForbiddenError();
    const before = await deleteRow(transaction, this.#unrestricted, keyOf(table, record), record);
    transaction.changes.push({ table, before: structuredClone(before) });
    await this.#hooks.afterDelete?.(before, this.#environment.createContext(transaction));
    return before;
  }

  /** Deals with this table's records that refer to a key, one by one, so that their hooks run too. */
  async #applyOnDelete(
    transaction: Transaction,
    referrer: Referrer,
    key: Json | undefined,
    deletion: Deletion,
  ): Promise<void> {
    const { name, ref } = referrer;
    const hasKey = this.#unrestricted.table.key.length > 0;
    await requireOnDeletePermission(transaction, this.#restricted, referrer, key);
    // Records without a key cannot be written one by one, so the database's own rule takes them.
    if (!hasKey && ref.onDelete !== "restrict") return;
    let cursor: string | undefined;
    do {
      const page = await searchUnrestricted(transaction, this.#unrestricted, {
        where: [[name, "eq", key]],
        limit: referrersPerPage,
        cursor,
      });
      for (const record of page.items) {
        if (hasKey && deletion.deleting.has(this.#identity(record))) continue;
        if (ref.onDelete === "restrict")
          throw stillReferencedError(referrer, this.#restricted, ref.table(), page.total);
        await (ref.onDelete === "cascade"
          ? this.#remove(transaction, record, deletion)
          : this.#clearReference(transaction, record, name, deletion));
      }
      cursor = page.nextCursor;
    } while (cursor !== undefined);
  }

  async #clearReference(
    transaction: Transaction,
    record: Values,
    name: string,
    { unclearable }: Deletion,
  ): Promise<void> {
    const writers = await matchingRules(
      transaction,
      this.#restricted,
      rulesAllowingClear(this.#restricted, name),
      record,
    );
    if (writers.length > 0) await this.#applyUpdate(transaction, writers, record, {}, [name]);
    else unclearable.add(this.#identity(record));
  }

  #identity(record: Values): string {
    return JSON.stringify([this.#unrestricted.table.name, keyOf(this.#unrestricted.table, record)]);
  }

  async #toResult(
    transaction: Database,
    restricted: Restricted,
    { record, hidden }: StoredRecord,
    options: Linked,
  ): Promise<Values> {
    const note = writeNoteOf(record);
    // A record with a remark may not be there to be read again.
    const found =
      options.with?.length && note === undefined
        ? await readRestricted(transaction, restricted, keyOf(restricted.table, record), {
            with: options.with,
          })
        : record;
    const shown = Object.entries(found).filter(([name]) => !hidden.includes(name));
    return withWriteNote(Object.fromEntries(shown), note);
  }
}
