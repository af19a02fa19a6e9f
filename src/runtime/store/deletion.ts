import type { Rule } from "../access/rules.js";
import { ToolError } from "../common/errors.js";
import type { Transaction } from "../query/database.js";
import type { Restricted, Unrestricted } from "../query/expressions.js";
import type { AnyCondition } from "../values/condition.js";
import type { Json, Values } from "../values/json.js";
import { changedValues } from "../values/record-changes.js";
import { isDeleted, nounOf, type Table } from "../values/table.js";
import { uniqueNow } from "../values/time.js";
import type { Awaitable } from "./hooks.js";
import { keyOf } from "./lookups.js";
import {
  clearForbiddenError,
  requireOnDeletePermission,
  rulesAllowingClear,
} from "./on-delete-permissions.js";
import { matchingRules } from "./permissions.js";
import { readUnrestricted, searchUnrestricted } from "./reads.js";
import type { StoredRecord } from "./record-writer.js";
import { type Referrer, stillReferencedError } from "./references.js";
import { deleteRow, skippedWriteError, updateRow } from "./row-writes.js";

/** What a delete needs from the repository of each table that it reaches. */
export interface DeleteTarget {
  readonly restricted: Restricted;
  readonly referrers: readonly Referrer[];
  beforeDelete(record: Values): Awaitable<void>;
  afterDelete(record: Values): Awaitable<void>;
  /** Empties a field through an ordinary update, so that its hooks and checks run. */
  clearField(writers: readonly Rule[], record: Values, name: string): Promise<unknown>;
  /** Restores a deleted record through an ordinary update too. */
  bringBack(writers: readonly Rule[], record: Values): Promise<StoredRecord>;
  targetFor(table: Table): DeleteTarget;
}

const referrersPerPage = 100;

/** One delete, including the cascades and cleared references that follow from it. */
export class Deletion {
  readonly #transaction: Transaction;
  /** The records that are being deleted. Tracking them ends a cycle of references. */
  readonly #deleting = new Set<string>();
  /** Records whose reference the caller may not clear. The delete fails unless a cascade removes them too. */
  readonly #unclearable = new Set<string>();

  /** All records that are deleted softly get this time, by which a restore finds them. */
  readonly #time = uniqueNow();

  constructor(transaction: Transaction) {
    this.#transaction = transaction;
  }

  /** Returns the record as it was when it was deleted. */
  async remove(target: DeleteTarget, record: Values): Promise<Values> {
    const { table, unrestricted } = target.restricted;
    const isFirst = this.#deleting.size === 0;
    this.#deleting.add(identityOf(table, record));
    await target.beforeDelete(record);
    for (const referrer of target.referrers) {
      const key = record[table.key[0] ?? ""];
      const children = target.targetFor(referrer.table);
      await this.#applyOnDelete(children, referrer, key);
      if (table.softDelete === undefined) await this.#releaseDeleted(children, referrer, key);
    }
    if (isFirst && [...this.#unclearable].some((identity) => !this.#deleting.has(identity)))
      throw clearForbiddenError();
    const before =
      table.softDelete === undefined
        ? await this.#deleteRow(unrestricted, record)
        : await this.#markDeleted(unrestricted, record, table.softDelete);
    await target.afterDelete(before);
    return before;
  }

  async #deleteRow(source: Unrestricted, record: Values): Promise<Values> {
    const { table } = source;
    const before = await deleteRow(this.#transaction, source, keyOf(table, record), record);
    this.#transaction.changes.push({ table, before: structuredClone(before) });
    return before;
  }

  async #markDeleted(source: Unrestricted, record: Values, name: string): Promise<Values> {
    const { table } = source;
    // A hook or a cleared reference may have changed it since it was read.
    const before = await readUnrestricted(this.#transaction, source, keyOf(table, record), {});
    const changed = { ...changedValues(table, before, {}, []), [name]: this.#time };
    if (!isDeleted(table, await this.#updateRow(source, before, changed)))
      throw skippedWriteError(source, "remove");
    return before;
  }

  async #updateRow(source: Unrestricted, before: Values, changed: Values): Promise<Values> {
    const { table } = source;
    const after = await updateRow(this.#transaction, source, keyOf(table, before), before, changed);
    this.#transaction.changes.push({ table, ...structuredClone({ before, after }) });
    return after;
  }

  /** A deleted record can be restored only while the row that it refers to exists. */
  async #releaseDeleted(
    { restricted }: DeleteTarget,
    { name, ref }: Referrer,
    key: Json | undefined,
  ): Promise<void> {
    const { softDelete } = restricted.table;
    if (softDelete === undefined) return;
    const source = restricted.unrestricted.withDeleted;
    const where: AnyCondition[] = [
      [name, "eq", key],
      [softDelete, "missing", false],
    ];
    for (;;) {
      const query = { where, limit: referrersPerPage };
      const { items } = await searchUnrestricted(this.#transaction, source, query);
      if (items.length === 0) return;
      if (ref.onDelete !== "clear")
        throw new ToolError(
          "conflict",
          `Deleted records that can be restored still refer to this ${nounOf(ref.table())}, so it cannot be removed.`,
          { isExplained: true },
        );
      for (const record of items)
        if ((await this.#updateRow(source, record, { [name]: undefined }))[name] !== undefined)
          throw skippedWriteError(source, "change");
    }
  }

  /** Handles the records that refer to a key one at a time, so that their hooks run too. */
  async #applyOnDelete(
    target: DeleteTarget,
    referrer: Referrer,
    key: Json | undefined,
  ): Promise<void> {
    const { name, ref } = referrer;
    const { restricted } = target;
    const hasKey = restricted.table.key.length > 0;
    await requireOnDeletePermission(this.#transaction, restricted, referrer, key);
    // Records without a key cannot be written one at a time, so the database's foreign key handles them.
    if (!hasKey && ref.onDelete !== "restrict") return;
    let cursor: string | undefined;
    do {
      const page = await searchUnrestricted(this.#transaction, restricted.unrestricted, {
        where: [[name, "eq", key]],
        limit: referrersPerPage,
        cursor,
      });
      for (const record of page.items) {
        if (hasKey && this.#deleting.has(identityOf(restricted.table, record))) continue;
        if (ref.onDelete === "restrict")
          throw stillReferencedError(referrer, restricted, ref.table(), page.total);
        await (ref.onDelete === "cascade"
          ? this.remove(target, record)
          : this.#clearReference(target, record, name));
      }
      cursor = page.nextCursor;
    } while (cursor !== undefined);
  }

  async #clearReference(target: DeleteTarget, record: Values, name: string): Promise<void> {
    const { restricted } = target;
    const allowed = rulesAllowingClear(restricted, name);
    const writers = await matchingRules(this.#transaction, restricted, allowed, record);
    if (writers.length > 0) await target.clearField(writers, record, name);
    else this.#unclearable.add(identityOf(restricted.table, record));
  }
}

function identityOf(table: Table, record: Values): string {
  return JSON.stringify([table.name, keyOf(table, record)]);
}
