import { sql } from "kysely";
import { grantsAllowing, seesAllRows } from "../access/grants.js";
import type { Sql, Transaction } from "../query/database.js";
import type { Restricted, Unrestricted } from "../query/expressions.js";
import { refuseBrokenLocalRules } from "../rules/local.js";
import { storedOverlaps } from "../rules/overlap.js";
import { advanceKeySequence, insertStatement } from "../schema/inserts.js";
import { compare, uniqueKeyOf } from "../values/compare.js";
import type { AnyCondition } from "../values/condition.js";
import type { Action } from "../values/grant.js";
import type { Json, Values } from "../values/json.js";
import { changedValues, draftRecord, newRecord } from "../values/record-changes.js";
import { type Table, uniqueGroups } from "../values/table.js";
import type { StoreEnvironment } from "./environment.js";
import { withoutUndefined } from "./hook-values.js";
import { keyOf, matchingAnyKey, matchingKey, readRecords, requireVersion } from "./lookups.js";
import type { Upserted, StoredRecord } from "./record-writer.js";
import type { DeleteItem, UpdateItem, UpsertItem } from "./repository.js";
import { computeFormulas, partsOf, type Written } from "./written.js";

export type AnyUpdateItem = UpdateItem<Values, Written, string>;
export type AnyUpsertItem = UpsertItem<Values, Written, string>;

/** The batch has met something that only single writes handle or explain. */
class NotBatchable extends Error {}

function need(condition: unknown): asserts condition {
  if (!condition) throw new NotBatchable();
}

const asStored = (record: Values): StoredRecord => ({ record, hidden: [] });

/**
 * Writes many records with a few statements. It takes only the plain case, and refuses at least all
 * that `RecordWriter` would. After any failure the items are written one by one, which names the
 * cause.
 */
export class BatchWriter<Store> {
  readonly #transaction: Transaction;
  readonly #table: Table;
  readonly #restricted: Restricted;
  readonly #source: Unrestricted;
  readonly #environment: StoreEnvironment<Store>;

  constructor(transaction: Transaction, table: Table, environment: StoreEnvironment<Store>) {
    this.#transaction = transaction;
    this.#table = table;
    this.#restricted = environment.restricted(table);
    this.#source = this.#restricted.unrestricted;
    this.#environment = environment;
  }

  /** A hook must see the items before its own, and a rule on rows or fields is tested for each record. */
  static suits<Store>(table: Table, environment: StoreEnvironment<Store>, ...actions: Action[]) {
    const { grants, dialect } = environment.restricted(table);
    const open = grants.filter(({ hide }) => hide.length === 0);
    const isIndexed = (name: string) =>
      table.fields[name] && dialect.isIndexable(table.fields[name]);
    return (
      !table.isUnmanaged &&
      table.key.length > 0 &&
      !environment.hooksOf(table) &&
      uniqueGroups(table).flat().every(isIndexed) &&
      ["read" as const, ...actions].every((it) => seesAllRows(grantsAllowing(open, it)))
    );
  }

  async create(inputs: readonly Written[]): Promise<StoredRecord[]> {
    if (inputs.length === 0) return [];
    const table = this.#table;
    const records: Values[] = [];
    for (const input of inputs) {
      const { values, formulas, children } = partsOf(table, input);
      need(children.length === 0);
      const names = formulas.map(([name]) => name);
      const computed =
        names.length > 0 && (await this.#compute(formulas, draftRecord(table, values, names)));
      records.push(newRecord(table, withoutUndefined({ ...values, ...computed })));
    }
    await this.#requireReferences(records);
    const keys = await this.#insert(records);
    await advanceKeySequence(this.#transaction, table, records);
    return this.#finish(keys, []);
  }

  async update(
    items: readonly AnyUpdateItem[],
    where: readonly AnyCondition[] = [],
    known?: readonly (Values | undefined)[],
  ): Promise<StoredRecord[]> {
    if (items.length === 0) return [];
    const table = this.#table;
    const found = await this.#requireAll(items, where, known);
    const changes: Values[] = [];
    for (const [at, { changes: input, clear = [] }] of items.entries()) {
      const [before = {}, { values, formulas, children }] = [found[at], partsOf(table, input)];
      const computed = formulas.length > 0 ? await this.#compute(formulas, before) : {};
      const changed = changedValues(
        table,
        before,
        withoutUndefined({ ...values, ...computed }),
        clear,
      );
      need(children.length === 0 && !Object.values(computed).includes(undefined));
      need(Object.keys(changed).length > 0);
      changes.push(changed);
    }
    await this.#requireReferences(changes);
    const keys = found.map((it) => keyOf(table, it));
    await this.#transaction.query(this.#updateStatement(keys, changes));
    return this.#finish(keys, found);
  }

  async upsert(items: readonly AnyUpsertItem[]): Promise<Upserted[]> {
    const { fields } = this.#table;
    need(items.every(({ key }) => Object.keys(key).every((it) => !fields[it]?.auto)));
    const found = await readRecords(
      this.#transaction,
      this.#restricted,
      items.map((it) => it.key),
      {},
    );
    const updated = await this.update(
      items.filter((_, at) => found[at]),
      [],
      found.filter((it) => it !== undefined),
    );
    const created = await this.create(
      items.filter((_, at) => !found[at]).map(({ key, changes }) => ({ ...changes, ...key })),
    );
    return found.map((before) => {
      const stored = (before ? updated : created).shift();
      need(stored);
      return { ...stored, created: !before };
    });
  }

  async delete(
    items: readonly DeleteItem<Values>[],
    where: readonly AnyCondition[] = [],
  ): Promise<StoredRecord[]> {
    const [transaction, table, source] = [this.#transaction, this.#table, this.#source];
    need(table.softDelete === undefined);
    const found = await this.#requireAll(items, where);
    const keys = found.map((it) => keyOf(table, it));
    for (const { table: childTable, name } of this.#environment.referrersOf(table)) {
      const children = source.forTable(childTable).withDeleted;
      const isChild = children.conditions([[name, "in", valuesOf(found, table.key.join())]]);
      need(
        (await transaction.query(sql`select 1 ${children.rows([], isChild)} limit 1`)).length === 0,
      );
    }
    await transaction.query(sql`delete from ${source.from} where ${matchingAnyKey(source, keys)}`);
    need((await readRecords(transaction, source, keys, {})).every((it) => it === undefined));
    for (const before of found)
      transaction.changes.push({ table, before: structuredClone(before) });
    return found.map(asStored);
  }

  #compute(formulas: ReturnType<typeof partsOf>["formulas"], record: Values): Promise<Values> {
    const { timeZone } = this.#environment;
    return computeFormulas(this.#transaction, this.#restricted, formulas, record, timeZone);
  }

  /** Locks the items' records, which must all differ. */
  async #requireAll(
    items: readonly DeleteItem<Values>[],
    where: readonly AnyCondition[],
    known?: readonly (Values | undefined)[],
  ): Promise<Values[]> {
    const keys = items.map(({ key }) => key);
    const read = known ?? (await readRecords(this.#transaction, this.#restricted, keys, { where }));
    const found = read.filter((it) => it !== undefined);
    const { fields, key } = this.#table;
    need(new Set(found.map((it) => uniqueKeyOf(fields, key, it))).size === items.length);
    found.forEach((it, at) => requireVersion(this.#table, it, items[at]?.version));
    return found;
  }

  async #requireReferences(records: readonly Values[]): Promise<void> {
    for (const [name, { ref }] of Object.entries(this.#table.fields)) {
      const values = valuesOf(records, name);
      if (!ref || values.length === 0) continue;
      const target = this.#restricted.forTable(ref.table());
      need(target.readers.length > 0);
      const isReferred = target.conditions([[target.table.key.join(), "in", values]]);
      const [[count] = []] = await this.#transaction.query(
        sql`select count(*) ${target.rows([], isReferred)}`,
      );
      need(Number(count) === values.length);
    }
  }

  /** Returns the new records' keys. A database numbers the rows of one insert in their order. */
  async #insert(records: readonly Values[]): Promise<Values[]> {
    const [{ key }, source] = [this.#table, this.#source];
    const statement = insertStatement(source, records);
    const numbered = records.filter((it) => key.some((name) => it[name] === undefined));
    if (numbered.length === 0) {
      await this.#transaction.query(statement);
      return records.map((it) => keyOf(this.#table, it));
    }
    const { returning, writeInspector } = source.dialect;
    need(numbered.length === records.length);
    const returned = await this.#transaction.query(
      returning?.(statement, source.selection(key)) ?? statement,
    );
    const numbers = await writeInspector.insertedNumbers?.(this.#transaction, records.length);
    const rows = numbers?.map((it) => [it]) ?? returned;
    need(rows.length === records.length);
    const [name, field] = [key.join(), source.field(key.join())];
    return rows.map(source.decoder(key)).sort((a, b) => compare(field, a[name] ?? 0, b[name] ?? 0));
  }

  #updateStatement(keys: readonly Values[], changes: readonly Values[]): Sql {
    const source = this.#source;
    const tests = keys.map((key) => matchingKey(source, key));
    const assignments = [...new Set(changes.flatMap((it) => Object.keys(it)))].map((name) => {
      const branches = changes.flatMap((it, at) =>
        name in it ? [sql`when ${tests[at]} then ${source.encode(name, it[name])}`] : [],
      );
      const column = source.columns([name]);
      return sql`${column} = case ${sql.join(branches, sql` `)} else ${column} end`;
    });
    return sql`update ${source.from} set ${sql.join(assignments)} where ${matchingAnyKey(source, keys)}`;
  }

  /** Reads the records again, as a trigger may have changed them, and tests the rules on them. */
  async #finish(keys: readonly Values[], before: readonly Values[]): Promise<StoredRecord[]> {
    const [transaction, table] = [this.#transaction, this.#table];
    const stored = (await readRecords(transaction, this.#source, keys, {})).map((after, at) => {
      const old = before[at];
      need(after);
      refuseBrokenLocalRules(this.#restricted, { before: old, after }, this.#environment);
      transaction.changes.push({
        table,
        ...structuredClone({ ...(old && { before: old }), after }),
      });
      return after;
    });
    for (const rule of table.noOverlap ?? []) {
      const groups = rule.per.map((name): AnyCondition => [name, "in", valuesOf(stored, name)]);
      need((await storedOverlaps(transaction, this.#source, rule, groups, 1)).length === 0);
    }
    return stored.map(asStored);
  }
}

function valuesOf(records: readonly Values[], name: string): Json[] {
  return [...new Set(records.map((it) => it[name]))].filter((it) => it !== undefined);
}
