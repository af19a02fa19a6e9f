import { sql } from "kysely";
import { refuseHidden, requireCascade, requireInside, requireRight } from "../access/rights.js";
import type { Context } from "../context.js";
import type { Json, Values } from "../values/json.js";
import { aggregate } from "./aggregate.js";
import type { Database, Transaction } from "./database.js";
import { distinct } from "./distinct.js";
import type { Expressions } from "./expressions.js";
import { changesMeant, withoutUndefined } from "./given.js";
import type { AnyHooks } from "./hooks.js";
import { iterate, noteWrite } from "./iterate.js";
import { matchingKey, readRecord, refuseDuplicates } from "./lookups.js";
import { blockedBy, type Referrer, refuseDangling, splitAtSelf } from "./references.js";
import type {
  Aggregation,
  AnyCondition,
  Distinct,
  Groups,
  Guard,
  Iteration,
  Linked,
  Page,
  Query,
  Scope,
  UpdateOptions,
} from "./repository.js";
import { deleteRow, insertRow, updateRow } from "./row-writes.js";
import { search } from "./search.js";
import { catchUpKeys } from "./statements.js";
import { type Table, uniqueGroups } from "./table.js";
import { pageOrAll, someOrAll } from "./unpaged.js";
import { changedValues, newRecord } from "./writes.js";

/** The rest of the store, as a write reaches it from inside its transaction. */
export interface Surroundings<Store> {
  contextOn(transaction: Database): Context<Store>;
  repositoryOn(transaction: Database, table: Table): SqlRepository<Store>;
  referrersOf(table: Table): readonly Referrer[];
}

export class SqlRepository<Store> {
  readonly #database: Database;
  /** The table as the caller sees it, and as it is. Hooks get whole records. */
  readonly #seen: Expressions;
  readonly #on: Expressions;
  readonly #hooks: AnyHooks<Store>;
  readonly #around: Surroundings<Store>;

  constructor(
    database: Database,
    seen: Expressions,
    hooks: AnyHooks<Store>,
    around: Surroundings<Store>,
  ) {
    this.#database = database;
    this.#seen = seen;
    this.#on = seen.unrestricted;
    this.#hooks = hooks;
    this.#around = around;
  }

  async get(key: Values, options: Scope<AnyCondition> & Linked = {}): Promise<Values> {
    return readRecord(this.#database, this.#readable, key, options);
  }

  async search(query: Query<string, AnyCondition> = {}): Promise<Page<Values>> {
    return pageOrAll(query, "records", (it) => search(this.#database, this.#readable, it));
  }

  async *iterate(query: Iteration<string, AnyCondition> = {}): AsyncIterable<Values> {
    yield* iterate(this.#database, this.#readable, query);
  }

  async distinct(path: string, options: Distinct<AnyCondition> = {}): Promise<Json[]> {
    return someOrAll(options, (it) => distinct(this.#database, this.#readable, path, it));
  }

  async aggregate(query: Aggregation<string, AnyCondition, string> = {}): Promise<Groups> {
    return pageOrAll(query, "groups", (it) => aggregate(this.#database, this.#readable, it));
  }

  async create(given: Values, options: Linked = {}): Promise<Values> {
    const [on, seen] = [this.#on, this.#seen];
    requireRight(seen, "create");
    refuseHidden(seen, given);
    return this.#write(async (transaction) => {
      const draft = withoutUndefined(given);
      const replaced = await this.#hooks.beforeCreate?.(draft, this.#around.contextOn(transaction));
      const record = newRecord(on.table, replaced ?? draft);
      const [others, own] = splitAtSelf(on.table, record);
      // References come first, or a conflict would tell what belongs to a record that is not seen.
      await refuseDangling(transaction, seen, others);
      await refuseDuplicates(transaction, seen, record, record);
      const after = await insertRow(transaction, on, record);
      await refuseDangling(transaction, seen, own);
      await requireInside(transaction, seen, after);
      await catchUpKeys(transaction, on.table, [record]);
      transaction.changes.push({ table: on.table, after: structuredClone(after) });
      await this.#hooks.afterCreate?.(after, this.#around.contextOn(transaction));
      return this.#shown(transaction, after, options);
    });
  }

  async update(
    key: Values,
    changes: Values,
    options: UpdateOptions<string, AnyCondition> & Linked = {},
  ): Promise<Values> {
    requireRight(this.#seen, "update");
    refuseHidden(this.#seen, changes, options.clear);
    return this.#write(async (transaction) => {
      const before = await this.#reach(transaction, key, options);
      const after = await this.#change(
        transaction,
        this.#seen,
        before,
        changes,
        options.clear ?? [],
      );
      return this.#shown(transaction, after, options);
    });
  }

  async delete(key: Values, guard: Guard<AnyCondition> = {}): Promise<Values> {
    requireRight(this.#seen, "delete");
    return this.#write(async (transaction) =>
      this.#shown(
        transaction,
        await this.#remove(transaction, await this.#reach(transaction, key, guard), new Set()),
        {},
      ),
    );
  }

  #write(work: (transaction: Transaction) => Promise<Values>): Promise<Values> {
    return this.#database.transaction(work).finally(noteWrite);
  }

  get #readable(): Expressions {
    requireRight(this.#seen, "read");
    return this.#seen;
  }

  /** The whole of a record that the caller can see. */
  async #reach(transaction: Transaction, key: Values, guard: Guard<AnyCondition>): Promise<Values> {
    const record = await readRecord(transaction, this.#seen, key, { ...guard, with: [] });
    return this.#seen.rule?.hide.length ? readRecord(transaction, this.#on, key, {}) : record;
  }

  async #change(
    transaction: Transaction,
    seen: Expressions,
    found: Values,
    changes: Values,
    clear: readonly string[],
  ): Promise<Values> {
    const [on, key] = [this.#on, this.#keyOf(found)];
    const given = withoutUndefined(changes);
    const replaced = await this.#hooks.beforeUpdate?.(
      { before: structuredClone(found), changes: given, clear },
      this.#around.contextOn(transaction),
    );
    // The hook may have written to this very record.
    const before = this.#hooks.beforeUpdate ? await readRecord(transaction, on, key, {}) : found;
    const changed = changedValues(
      on.table,
      before,
      replaced ? changesMeant(on.table.fields, found, changes, replaced) : given,
      clear,
    );
    if (Object.keys(changed).length === 0) return before;
    const itself = matchingKey(on, key);
    await refuseDangling(transaction, seen, changed);
    await refuseDuplicates(
      transaction,
      seen,
      { ...before, ...changed },
      changed,
      sql`(${itself}) is not true`,
    );
    const after = await updateRow(transaction, on, key, before, changed);
    await requireInside(transaction, seen, after);
    transaction.changes.push({ table: on.table, ...structuredClone({ before, after }) });
    await this.#hooks.afterUpdate?.({ before, after }, this.#around.contextOn(transaction));
    return after;
  }

  /** `doomed` holds the records on their way out, so that a ring of references ends. */
  async #remove(transaction: Transaction, record: Values, doomed: Set<string>): Promise<Values> {
    const { table } = this.#on;
    doomed.add(this.#identity(record));
    await this.#hooks.beforeDelete?.(record, this.#around.contextOn(transaction));
    for (const referrer of this.#around.referrersOf(table)) {
      await this.#around
        .repositoryOn(transaction, referrer.table)
        .#release(transaction, referrer, record[table.key[0] ?? ""], doomed);
    }
    const before = await deleteRow(transaction, this.#on, this.#keyOf(record), record);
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
    if (ref.onDelete === "cascade")
      await requireCascade(transaction, this.#seen, [name, "eq", key]);
    // Records without a key cannot be written one by one, so the database's own rule takes them.
    if (!hasKey && ref.onDelete !== "restrict") return;
    let cursor: string | undefined;
    do {
      const page = await search(transaction, this.#on, { where: [[name, "eq", key]], cursor });
      for (const record of page.items) {
        if (hasKey && doomed.has(this.#identity(record))) continue;
        if (ref.onDelete === "restrict")
          throw blockedBy(referrer, this.#seen, ref.table(), page.total);
        await (ref.onDelete === "cascade"
          ? this.#remove(transaction, record, doomed)
          : this.#change(transaction, this.#on, record, {}, [name]));
      }
      cursor = page.nextCursor;
    } while (cursor !== undefined);
  }

  #keyOf(record: Values): Values {
    const [group = []] = uniqueGroups(this.#on.table).filter((it) =>
      it.every((name) => name in record),
    );
    return Object.fromEntries(group.map((name) => [name, record[name]]));
  }

  #identity(record: Values): string {
    return JSON.stringify([this.#on.table.name, this.#keyOf(record)]);
  }

  async #shown(transaction: Database, record: Values, options: Linked): Promise<Values> {
    if (options.with?.length)
      return readRecord(transaction, this.#seen, this.#keyOf(record), { with: options.with });
    const hidden = this.#seen.rule?.hide ?? [];
    return Object.fromEntries(Object.entries(record).filter(([name]) => !hidden.includes(name)));
  }
}
