import { hiddenByAll, seesAllRows } from "../access/grants.js";
import type { Rule } from "../access/rules.js";
import { ToolError } from "../common/errors.js";
import type { Database, Sql } from "../query/database.js";
import { type Expressions, type Restricted, pathsIn } from "../query/expressions.js";
import { series } from "../text/wording.js";
import { Checker } from "../values/check.js";
import { mapFields } from "../values/field.js";
import type { Values } from "../values/json.js";
import { nounOf } from "../values/table.js";
import type { Awaitable } from "./hooks.js";
import { refuseDuplicates } from "./lookups.js";
import { refuseDangling } from "./references.js";
import { firstField, holding, holdingIfStored } from "./rights.js";

interface Proposal {
  /** The whole record as it would be. */
  readonly record: Values;
  /** The fields that are written, with `undefined` for those that are emptied. */
  readonly written: Values;
  /** The fields whose values are known only once it is stored. */
  readonly unknown?: readonly string[];
  /** Leaves out the record itself. */
  readonly others?: Sql;
}

/**
 * Keeps one create or update inside the rules that allow it. A record that would be outside them is
 * refused before it meets any other, so that neither the answer nor a used-up id tells of unseen rows.
 */
export class WriteGuard {
  readonly #transaction: Database;
  readonly #restricted: Restricted;
  /** The rules that allow all of the write that has been checked so far. */
  #writers: readonly Rule[];

  constructor(transaction: Database, restricted: Restricted, writers: readonly Rule[]) {
    this.#transaction = transaction;
    this.#restricted = restricted;
    this.#writers = writers;
  }

  /** A hook may bring a record inside, so it runs first. But why it refuses one that is outside is not told. */
  async aroundHook<T>(
    given: Values,
    clear: readonly string[],
    hook: () => Awaitable<T>,
  ): Promise<T> {
    try {
      return await hook();
    } catch (error) {
      await this.#checkGiven(given, clear).catch((refusal: unknown) => {
        if (refusal instanceof ToolError) throw refusal;
      });
      throw error;
    }
  }

  checkReferences(written: Values): Promise<void> {
    return refuseDangling(this.#transaction, this.#restricted, written, hiddenByAll(this.#writers));
  }

  async write(
    { record, written, unknown = [], others }: Proposal,
    statement: () => Promise<Values>,
  ): Promise<Values> {
    const known = Object.keys(this.#restricted.table.fields).filter(
      (name) => !unknown.includes(name),
    );
    // What an update leaves alone is inside already.
    const isCreate = others === undefined;
    await this.#narrow(record, isCreate ? known : Object.keys(written));
    const duplicatesIn = (among: Expressions) =>
      refuseDuplicates(this.#transaction, among, record, written, {
        withheld: hiddenByAll(this.#writers),
        others,
      });
    const isInside = this.#writers.some((rule) =>
      this.#fieldsIn([rule]).every((name) => known.includes(name)),
    );
    if (isInside) {
      await duplicatesIn(this.#restricted.unrestricted);
      return statement();
    }
    // It may turn out to be outside. So it is tried in any case, and a clash with an unseen row is not told.
    await duplicatesIn(this.#restricted);
    const isTaken = await duplicatesIn(this.#restricted.unrestricted).then(
      () => false,
      (error: unknown) => this.#isClash(error) || Promise.reject(error),
    );
    const stored = await statement().catch((error: unknown) =>
      Promise.reject(this.#isClash(error) ? this.#outside() : error),
    );
    if (isTaken) throw this.#outside();
    return stored;
  }

  /** The database has the last word, as it may fill in or change values. Returns the fields that the caller may not see. */
  async checkStored(record: Values): Promise<string[]> {
    const [writers, { readers }] = [this.#writers, this.#restricted];
    if (seesAllRows(writers.filter(({ hide }) => hide.length === 0))) return [];
    const all = [...new Set([...writers, ...readers])];
    const held = await holding(this.#transaction, this.#restricted, all, record);
    if (!writers.some((rule) => held.includes(rule))) throw this.#outside();
    return hiddenByAll(held);
  }

  /** Judges unchecked input by those of its values that are sound and whole. */
  async #checkGiven(given: Values, clear: readonly string[]): Promise<void> {
    if (seesAllRows(this.#writers)) return;
    const deciding = this.#fieldsIn(this.#writers);
    const values = mapFields(this.#restricted.table.fields, (field, name) => {
      if (!deciding.includes(name) || given[name] === undefined || field.fields) return undefined;
      const checker = new Checker("new");
      const value = checker.value(field, given[name], name);
      return checker.problems.length === 0 ? value : undefined;
    });
    await this.checkReferences(values);
    await this.#narrow(values, [...Object.keys(values), ...clear]);
  }

  /** Drops the rules that the values of these fields contradict. */
  async #narrow(values: Values, names: readonly string[]): Promise<void> {
    const { table } = this.#restricted;
    const parts = this.#writers.map((rule) => ({
      ...rule,
      where: rule.where.filter(([path]) => names.includes(firstField(table, path))),
    }));
    const held = await holdingIfStored(this.#transaction, this.#restricted, parts, values);
    if (held.length === 0) throw this.#outside();
    this.#writers = this.#writers.filter((_, at) => held.some((part) => part === parts[at]));
  }

  #isClash(error: unknown): boolean {
    return error instanceof ToolError
      ? error.code === "conflict"
      : this.#restricted.dialect.writeInspector.isClash(error);
  }

  #fieldsIn(rules: readonly Rule[]): string[] {
    return pathsIn(rules).map((path) => firstField(this.#restricted.table, path));
  }

  #outside(): ToolError {
    const restricted = this.#restricted.created;
    const paths = restricted.visible(
      pathsIn(this.#writers).filter((path) => !restricted.field(path).hidden),
    );
    const advice = paths.length > 0 ? ` Check its ${series([...new Set(paths)], "and")}.` : "";
    return new ToolError(
      "forbidden",
      `The ${nounOf(restricted.table)} would be outside the records that you may reach. Nothing was changed.${advice}`,
    );
  }
}
