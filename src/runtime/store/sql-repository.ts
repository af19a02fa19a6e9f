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
import { changedValues, leftToDatabase, newRecord } from "../values/record-changes.js";
import type { Table } from "../values/table.js";
import { changesMeant, withoutUndefined } from "./given.js";
import type { AnyHooks } from "./hooks.js";
import { iterate, noteWrite, type TextQueue } from "./iterate.js";
import { keyOf, matchingKey } from "./lookups.js";
import { readVisible, readWhole, searchVisible, searchWhole } from "./reads.js";
import { blockedBy, type Referrer, splitAtSelf } from "./references.js";
import { clearersOf, mayNotClear, requireReach } from "./referrers.js";
import { remarkOn, withRemark } from "./remarks.js";
import type { Guard, Linked, UpdateOptions } from "./repository.js";
import { allowedBy, holding, readOnlyRecord, requireRight } from "./rights.js";
import { deleteRow, insertRow, updateRow } from "./row-writes.js";
import { pageOrAll, someOrAll } from "./unpaged.js";
import { WriteGuard } from "./write-guard.js";

/** The rest of the store, as a write reaches it from inside its transaction. */
export interface Surroundings<Store> {
  contextOn(transaction: Database): Context<Store>;
  repositoryOn(transaction: Database, table: Table): SqlRepository<Store>;
  referrersOf(table: Table): readonly Referrer[];
  readonly createQueue: () => TextQueue;
}

/** What one delete keeps track of while it follows references, each record by its identity. */
interface Deletion {
  /** On their way out, so that a cycle of references ends. */
  readonly doomed: Set<string>;
  /** Their reference may not be cleared, so the delete is refused unless a cascade takes them too. */
  readonly unclearable: Set<string>;
}

/** A whole record, and the fields of it that the caller may not see. */
interface Stored {
  readonly record: Values;
  readonly hidden: readonly string[];
}

const referrersPerPage = 100;

export class SqlRepository<Store> {
  readonly #database: Database;

  readonly #restricted: Restricted;
  readonly #unrestricted: Unrestricted;
  readonly #hooks: AnyHooks<Store>;
  readonly #around: Surroundings<Store>;

  constructor(
    database: Database,
    restricted: Restricted,
    hooks: AnyHooks<Store>,
    around: Surroundings<Store>,
  ) {
    this.#database = database;
    this.#restricted = restricted;
    this.#unrestricted = restricted.unrestricted;
    this.#hooks = hooks;
    this.#around = around;
  }

  async get(key: Values, options: Scope<AnyCondition> & Linked = {}): Promise<Values> {
    return readVisible(this.#database, this.#readable, key, options);
  }

  async search(query: Query<string, AnyCondition> = {}): Promise<Page<Values>> {
    return pageOrAll(query, "records", (it) => searchVisible(this.#database, this.#readable, it));
  }

  async *iterate(query: Iteration<string, AnyCondition> = {}): AsyncIterable<Values> {
    yield* iterate(this.#database, this.#readable, query, this.#around.createQueue);
  }

  async distinct(path: string, options: Distinct<AnyCondition> = {}): Promise<Json[]> {
    return someOrAll(options, (it) => distinct(this.#database, this.#readable, path, it));
  }

  async aggregate(query: Aggregation<string, AnyCondition, string> = {}): Promise<Groups> {
    return pageOrAll(query, "groups", (it) => aggregate(this.#database, this.#readable, it));
  }

  async create(given: Values, options: Linked = {}): Promise<Values> {
    const [unrestricted, restricted] = [this.#unrestricted, this.#restricted];
    const writers = allowedBy(restricted, "create", given);
    return this.#write(async (transaction) => {
      const guard = new WriteGuard(transaction, restricted, writers);
      const draft = withoutUndefined(given);
      const replaced = await guard.aroundHook(given, [], () =>
        this.#hooks.beforeCreate?.(draft, this.#around.contextOn(transaction)),
      );
      const record = newRecord(unrestricted.table, replaced ?? draft);
      const [others, own] = splitAtSelf(restricted, record);
      await guard.checkReferences(others);
      const unknown = [...Object.keys(own), ...leftToDatabase(unrestricted.table, record)];
      const after = await guard.write({ record, written: record, unknown }, () =>
        insertRow(transaction, unrestricted, record),
      );
      await guard.checkReferences(own);
      const hidden = await guard.checkStored(after);
      await catchUpKeys(transaction, unrestricted.table, [record]);
      transaction.changes.push({ table: unrestricted.table, after: structuredClone(after) });
      await this.#hooks.afterCreate?.(after, this.#around.contextOn(transaction));
      return this.#shown(transaction, restricted.created, { record: after, hidden }, options);
    });
  }

  async update(
    key: Values,
    changes: Values,
    options: UpdateOptions<string, AnyCondition> & Linked = {},
  ): Promise<Values> {
    const { clear = [] } = options;
    const allowed = allowedBy(this.#restricted, "update", changes, clear);
    return this.#write(async (transaction) => {
      const { record, writers } = await this.#reach(transaction, key, options, allowed, "change");
      const after = await this.#change(transaction, writers, record, changes, clear);
      return this.#shown(transaction, this.#restricted, after, options);
    });
  }

  async delete(key: Values, guard: Guard<AnyCondition> = {}): Promise<Values> {
    const allowed = requireRight(this.#restricted, "delete");
    return this.#write(async (transaction) => {
      const { record, hidden } = await this.#reach(transaction, key, guard, allowed, "delete");
      const deletion: Deletion = { doomed: new Set(), unclearable: new Set() };
      const before = await this.#remove(transaction, record, deletion);
      return this.#shown(transaction, this.#restricted, { record: before, hidden }, {});
    });
  }

  #write(work: (transaction: Transaction) => Promise<Values>): Promise<Values> {
    return this.#database.transaction(work).finally(noteWrite);
  }

  get #readable(): Restricted {
    requireRight(this.#restricted, "read");
    return this.#restricted;
  }

  /** A record that the caller can see, and those of the allowing rules that it is inside. */
  async #reach(
    transaction: Transaction,
    key: Values,
    guard: Guard<AnyCondition>,
    allowed: readonly Rule[],
    verb: "change" | "delete",
  ): Promise<Stored & { writers: readonly Rule[] }> {
    const restricted = this.#restricted;
    const shown = await readVisible(transaction, restricted, key, { ...guard, with: [] });
    const isWhole = restricted.readers.every(({ hide }) => hide.length === 0);
    const record = isWhole ? shown : await readWhole(transaction, this.#unrestricted, key, {});
    const readers =
      restricted.readers.length > 1
        ? await holding(transaction, restricted, restricted.readers, record)
        : restricted.readers;
    const writers = allowed.filter((rule) => readers.includes(rule));
    if (writers.length === 0) throw readOnlyRecord(restricted, verb);
    return { record, hidden: hiddenByAll(readers), writers };
  }

  async #change(
    transaction: Transaction,
    writers: readonly Rule[],
    found: Values,
    changes: Values,
    clear: readonly string[],
  ): Promise<Stored> {
    const [unrestricted, key] = [this.#unrestricted, keyOf(this.#unrestricted.table, found)];
    const guard = new WriteGuard(transaction, this.#restricted, writers);
    const given = withoutUndefined(changes);
    const replaced = await guard.aroundHook(changes, clear, () =>
      this.#hooks.beforeUpdate?.(
        { before: structuredClone(found), changes: given, clear },
        this.#around.contextOn(transaction),
      ),
    );
    // The hook may have written to this very record.
    const before = this.#hooks.beforeUpdate
      ? await readWhole(transaction, unrestricted, key, {})
      : found;
    const meant = replaced
      ? changesMeant(unrestricted.table.fields, found, changes, replaced)
      : given;
    const changed = changedValues(unrestricted.table, before, meant, clear);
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
    await this.#hooks.afterUpdate?.({ before, after }, this.#around.contextOn(transaction));
    return { record: after, hidden };
  }

  async #remove(transaction: Transaction, record: Values, deletion: Deletion): Promise<Values> {
    const { table } = this.#unrestricted;
    const { doomed, unclearable } = deletion;
    const isFirst = doomed.size === 0;
    doomed.add(this.#identity(record));
    await this.#hooks.beforeDelete?.(record, this.#around.contextOn(transaction));
    for (const referrer of this.#around.referrersOf(table)) {
      await this.#around
        .repositoryOn(transaction, referrer.table)
        .#release(transaction, referrer, record[table.key[0] ?? ""], deletion);
    }
    if (isFirst && [...unclearable].some((identity) => !doomed.has(identity))) throw mayNotClear();
    const before = await deleteRow(transaction, this.#unrestricted, keyOf(table, record), record);
    transaction.changes.push({ table, before: structuredClone(before) });
    await this.#hooks.afterDelete?.(before, this.#around.contextOn(transaction));
    return before;
  }

  /** Deals with this table's records that refer to a key, one by one, so that their hooks run too. */
  async #release(
    transaction: Transaction,
    referrer: Referrer,
    key: Json | undefined,
    deletion: Deletion,
  ): Promise<void> {
    const { name, ref } = referrer;
    const hasKey = this.#unrestricted.table.key.length > 0;
    await requireReach(transaction, this.#restricted, referrer, key);
    // Records without a key cannot be written one by one, so the database's own rule takes them.
    if (!hasKey && ref.onDelete !== "restrict") return;
    let cursor: string | undefined;
    do {
      const page = await searchWhole(transaction, this.#unrestricted, {
        where: [[name, "eq", key]],
        limit: referrersPerPage,
        cursor,
      });
      for (const record of page.items) {
        if (hasKey && deletion.doomed.has(this.#identity(record))) continue;
        if (ref.onDelete === "restrict")
          throw blockedBy(referrer, this.#restricted, ref.table(), page.total);
        await (ref.onDelete === "cascade"
          ? this.#remove(transaction, record, deletion)
          : this.#clear(transaction, record, name, deletion));
      }
      cursor = page.nextCursor;
    } while (cursor !== undefined);
  }

  async #clear(
    transaction: Transaction,
    record: Values,
    name: string,
    { unclearable }: Deletion,
  ): Promise<void> {
    const writers = await holding(
      transaction,
      this.#restricted,
      clearersOf(this.#restricted, name),
      record,
    );
    if (writers.length > 0) await this.#change(transaction, writers, record, {}, [name]);
    else unclearable.add(this.#identity(record));
  }

  #identity(record: Values): string {
    return JSON.stringify([this.#unrestricted.table.name, keyOf(this.#unrestricted.table, record)]);
  }

  async #shown(
    transaction: Database,
    restricted: Restricted,
    { record, hidden }: Stored,
    options: Linked,
  ): Promise<Values> {
    const remark = remarkOn(record);
    // A record with a remark may not be there to be read again.
    const found =
      options.with?.length && remark === undefined
        ? await readVisible(transaction, restricted, keyOf(restricted.table, record), {
            with: options.with,
          })
        : record;
    const shown = Object.entries(found).filter(([name]) => !hidden.includes(name));
    return withRemark(Object.fromEntries(shown), remark);
  }
}
