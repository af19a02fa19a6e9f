import { sql } from "kysely";
import { hiddenByAll, seesAllRows } from "../access/grants.js";
import type { Rule } from "../access/rules.js";
import { ToolError } from "../common/errors.js";
import type { Transaction, Sql } from "../query/database.js";
import { type Expressions, type Restricted, pathsInRules } from "../query/expressions.js";
import { hasRules, refuseBrokenLocalRules, type RuleSettings, touches } from "../rules/local.js";
import { refuseOverlaps } from "../rules/overlap.js";
import { joinList } from "../text/wording.js";
import { Checker } from "../values/check.js";
import { ownFieldsOf } from "../values/dependencies.js";
import { mapFields } from "../values/field.js";
import type { Values } from "../values/json.js";
import { nounOf } from "../values/table.js";
import type { Awaitable } from "./hooks.js";
import { keyOf, matchingKey, refuseDuplicates } from "./lookups.js";
import { writeNoteOf } from "./notes.js";
import { matchingRules, matchingRulesIfStored } from "./permissions.js";
import { refuseDangling } from "./references.js";

interface ProposedWrite {
  /** The whole record as it would be. */
  readonly record: Values;
  /** The stored record, unless this is a create. */
  readonly before?: Values;
  /** The fields that are written, with `undefined` for those that are emptied. */
  readonly written: Values;
  /** The fields whose values are known only after the record is stored. */
  readonly unknown?: readonly string[];
  /** A condition that excludes the record itself. */
  readonly others?: Sql;
}

interface GuardOptions {
  readonly settings: RuleSettings;
  /** References that need no check, as the same write has created their records. */
  readonly trusted?: Values | undefined;
}

/**
 * Enforces the access rules and the table's own on one create or update. A record that would not match the access rules is refused
 * before it is compared with other rows, so that neither the error nor a consumed id reveals hidden
 * rows.
 */
export class WriteGuard {
  readonly #transaction: Transaction;
  readonly #restricted: Restricted;
  /** The rules that allow all of the write that has been checked so far. */
  #writers: readonly Rule[];

  readonly #options: GuardOptions;

  constructor(
    transaction: Transaction,
    restricted: Restricted,
    writers: readonly Rule[],
    options: GuardOptions,
  ) {
    this.#options = options;
    this.#transaction = transaction;
    this.#restricted = restricted;
    this.#writers = writers;
  }

  /**
   * Runs the hook first, since it may make a record match the rules. If it throws for a record that
   * does not match, its error is withheld.
   */
  async aroundHook<T>(
    given: Values,
    clear: readonly string[],
    hook: () => Awaitable<T>,
  ): Promise<T> {
    try {
      return await hook();
    } catch (error) {
      await this.#checkInput(given, clear).catch((refusal: unknown) => {
        if (refusal instanceof ToolError) throw refusal;
      });
      throw error;
    }
  }

  checkReferences(written: Values): Promise<void> {
    const { trusted = {} } = this.#options;
    const given = mapFields(written, (value, name) =>
      value === trusted[name] ? undefined : value,
    );
    return refuseDangling(this.#transaction, this.#restricted, given, hiddenByAll(this.#writers));
  }

  async write(proposed: ProposedWrite, statement: () => Promise<Values>): Promise<Values> {
    const { table, unrestricted } = this.#restricted;
    const stored = await this.#writeIfAllowed(proposed, statement);
    const { record: before, unknown = [] } = proposed;
    const withheld = hiddenByAll(this.#writers);
    const filled = { before, after: stored, withheld, keepsStates: true };
    // The database may have filled in or changed a value that a rule reads.
    if (!hasRules(table) || writeNoteOf(stored) !== undefined) return stored;
    if (unknown.length === 0 && !touches(table, filled, Object.keys(table.fields))) return stored;
    await this.checkStored(stored);
    const whole = proposed.before ? filled : { ...filled, before: undefined };
    refuseBrokenLocalRules(this.#restricted, whole, this.#options.settings);
    const key = keyOf(table, stored);
    if (Object.keys(key).length === 0) return stored;
    await refuseOverlaps(this.#transaction, unrestricted, filled, {
      caller: this.#restricted,
      changes: this.#transaction.changes,
      others: sql`(${matchingKey(unrestricted, key)}) is not true`,
    });
    return stored;
  }

  async #writeIfAllowed(
    { record, before, written, unknown = [], others }: ProposedWrite,
    statement: () => Promise<Values>,
  ): Promise<Values> {
    const known = Object.keys(this.#restricted.table.fields).filter(
      (name) => !unknown.includes(name),
    );
    // The fields that an update leaves alone already match the rules.
    const isCreate = before === undefined;
    await this.#narrowWriters(record, (names) =>
      isCreate ? names.every((it) => known.includes(it)) : names.some((it) => it in written),
    );
    const withheld = hiddenByAll(this.#writers);
    const proposal = { before, after: record, withheld, unknown };
    refuseBrokenLocalRules(this.#restricted, proposal, this.#options.settings);
    const refuseConflictsIn = async (source: Expressions) => {
      await refuseDuplicates(this.#transaction, source, record, written, { withheld, others });
      await refuseOverlaps(this.#transaction, source, proposal, {
        caller: this.#restricted,
        changes: this.#transaction.changes,
        others,
      });
    };
    const isKnownAllowed = this.#writers.some((rule) =>
      this.#fieldsIn([rule]).every((name) => known.includes(name)),
    );
    if (isKnownAllowed) {
      await refuseConflictsIn(this.#restricted.unrestricted);
      return statement();
    }
    // The stored record may not match the rules. So the write is always attempted, and a conflict
    // with a hidden row is not revealed.
    await refuseConflictsIn(this.#restricted);
    const isTaken = await refuseConflictsIn(this.#restricted.unrestricted).then(
      () => false,
      (error: unknown) => this.#isConflict(error) || Promise.reject(error),
    );
    const stored = await statement().catch((error: unknown) =>
      Promise.reject(isTaken || this.#isConflict(error) ? this.#outsideRulesError() : error),
    );
    if (isTaken) throw this.#outsideRulesError();
    return stored;
  }

  /**
   * Checks the stored record, since the database may fill in or change values. Returns the fields
   * that the caller may not see.
   */
  async checkStored(record: Values): Promise<string[]> {
    const [writers, { readers }] = [this.#writers, this.#restricted];
    if (seesAllRows(writers.filter(({ hide }) => hide.length === 0))) return [];
    const all = [...new Set([...writers, ...readers])];
    const matched = await matchingRules(this.#transaction, this.#restricted, all, record);
    if (!writers.some((rule) => matched.includes(rule))) throw this.#outsideRulesError();
    return hiddenByAll(matched);
  }

  /**
   * Checks unvalidated input against the rules, using only its valid values that are not nested
   * objects.
   */
  async #checkInput(given: Values, clear: readonly string[]): Promise<void> {
    if (seesAllRows(this.#writers)) return;
    const deciding = this.#fieldsIn(this.#writers);
    const values = mapFields(this.#restricted.table.fields, (field, name) => {
      if (!deciding.includes(name) || given[name] === undefined || field.fields) return undefined;
      const checker = new Checker("new");
      const value = checker.value(field, given[name], name);
      return checker.problems.length === 0 ? value : undefined;
    });
    await this.checkReferences(values);
    await this.#narrowWriters(values, (names) =>
      names.every((it) => it in values || clear.includes(it)),
    );
  }

  /** Drops the rules that the values contradict. `isDecided` gets the fields that a condition reads. */
  async #narrowWriters(values: Values, isDecided: (names: string[]) => boolean): Promise<void> {
    const { table } = this.#restricted;
    const parts = this.#writers.map((rule) => ({
      ...rule,
      where: rule.where.filter(([path]) => isDecided(ownFieldsOf(table, [path]))),
    }));
    const matched = await matchingRulesIfStored(this.#transaction, this.#restricted, parts, values);
    if (matched.length === 0) throw this.#outsideRulesError();
    this.#writers = this.#writers.filter((_, at) => matched.some((part) => part === parts[at]));
  }

  #isConflict(error: unknown): boolean {
    return error instanceof ToolError
      ? error.code === "conflict"
      : this.#restricted.dialect.writeInspector.isConflict(error);
  }

  #fieldsIn(rules: readonly Rule[]): string[] {
    return ownFieldsOf(this.#restricted.table, pathsInRules(rules));
  }

  #outsideRulesError(): ToolError {
    const restricted = this.#restricted.includingCreated;
    const paths = restricted.visible(
      pathsInRules(this.#writers).filter((path) => !restricted.field(path).hidden),
    );
    const advice = paths.length > 0 ? ` Check its ${joinList([...new Set(paths)], "and")}.` : "";
    return new ToolError(
      "forbidden",
      `The ${nounOf(restricted.table)} would be outside the records that you may reach. Nothing was changed.${advice}`,
    );
  }
}
