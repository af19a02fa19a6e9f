import { sql } from "kysely";
import { ToolError } from "../common/errors.js";
import { memoPerOwner } from "../common/memo.js";
import { addChildren } from "../query/child-lists.js";
import type { Database, Sql, SqlValue } from "../query/database.js";
import { allOf, type Expressions } from "../query/expressions.js";
import {
  flaggableInputs,
  pathsWithFlagSet,
  unreadableFlag,
  unreadableNote,
} from "../query/query-filter.js";
import { hole, type Template, template } from "../query/template.js";
import { quote, joinList } from "../text/wording.js";
import { uniqueKeyOf } from "../values/compare.js";
import { conditionsText } from "../values/condition-text.js";
import type { AnyCondition } from "../values/condition.js";
import type { Values } from "../values/json.js";
import { argumentName, nounOf, type Table, uniqueGroups } from "../values/table.js";
import { mismatchError } from "./mismatch.js";
import { withReadNote } from "./notes.js";
import type { Guard, Linked } from "./repository.js";

/** The values that find a record again: its key, or else a unique group. Empty if it has neither. */
export function keyOf(table: Table, record: Values): Values {
  const [group = []] = uniqueGroups(table).filter((it) => it.every((name) => name in record));
  return Object.fromEntries(group.map((name) => [name, record[name]]));
}

const keyTests = memoPerOwner<(key: Values) => Sql>();

export function matchingKey(source: Expressions, key: Values): Sql {
  const names = Object.keys(key).filter((name) => key[name] !== undefined);
  const test = keyTests(source, JSON.stringify(names), () => {
    // Anything less than a whole key would let a write reach many records.
    if (!uniqueGroups(source.table).some((group) => group.every((name) => names.includes(name))))
      throw new Error(`${quote(key)} is not a key of ${source.table.name}`);
    return keyTest(source, names);
  });
  return test(key);
}

function keyTest(source: Expressions, names: readonly string[]): (key: Values) => Sql {
  const tests = names.map((name) => [name, source.equality(name)] as const);
  return (key) => allOf(tests.flatMap(([name, test]) => test(key[name] ?? null)));
}

export function matchingAnyKey(source: Expressions, keys: readonly Values[]): Sql {
  const [name, another] = new Set(keys.flatMap((key) => Object.keys(key)));
  const values = keys.map((key) => key[name ?? ""]).filter((it) => it !== undefined);
  const isUnique = uniqueGroups(source.table).some((group) => group.join() === name);
  if (name !== undefined && another === undefined && isUnique && values.length === keys.length)
    return allOf(source.conditions([[name, "in", values]]));
  return sql`(${sql.join(
    keys.map((key) => sql`(${matchingKey(source, key)})`),
    sql` or `,
  )})`;
}

/** Splits a list so that a statement with a few parameters for each field stays within every engine's limits. */
export function slicesOf<Item>({ fields, key }: Table, items: readonly Item[]): Item[][] {
  const size = Math.min(200, Math.ceil(8000 / Object.keys(fields).length / (key.length + 1)));
  return Array.from({ length: Math.ceil(items.length / size) }, (_, at) =>
    items.slice(at * size, (at + 1) * size),
  );
}

export interface ReadOptions extends Guard<AnyCondition>, Linked {
  /** A list of children may be this long, whatever its relation's limit is. */
  readonly childLimit?: number;
}

/** A `locking` read locks its rows, and a `lookup` reads one key outside a transaction. */
type Mode = "locking" | "lookup" | "plain";

const readPlans = memoPerOwner<ReturnType<typeof readPlan>>();

function readPlan(
  source: Expressions,
  paths: readonly string[],
  filtered: readonly string[],
  mode: Mode,
) {
  const shown = source.visible(paths);
  const linked = shown.map((path) => source.columnPath(path));
  const flagged = flaggableInputs(source, shown);
  const names = [...new Set([...source.visible(), ...linked])];
  const rows = source.rows([...linked, ...filtered], [hole(0)]);
  const canLock =
    mode === "locking" && (source.dialect.relation?.(source.table.name).canLock ?? true);
  const selected = [source.selection(names), ...flagged.map((it) => unreadableFlag(source, it))];
  const decode = source.decoder(names);
  const hasChildren = shown.some((path) => source.parse(path).toMany);
  const statement = sql`select ${sql.join(selected)} ${rows} ${canLock ? source.dialect.lock(sql.id(source.table.name)) : sql``}`;
  return {
    select: template(
      source.dialect,
      (mode === "lookup" && source.dialect.reusable?.(statement)) || statement,
    ),
    async recordsOf(database: Database, found: SqlValue[][], childLimit: number | undefined) {
      const records = found.map(decode);
      const inChildren = hasChildren
        ? await addChildren(database, source, records, shown, childLimit)
        : [];
      return found.map((row, at) => {
        const unreadable = [...pathsWithFlagSet(flagged, [row]), ...inChildren];
        return withReadNote(records[at] ?? {}, unreadableNote(source, unreadable));
      });
    },
  };
}

async function select(
  database: Database,
  source: Expressions,
  isWanted: Sql,
  { where = [], with: paths = [], childLimit }: ReadOptions,
  mode: Mode,
): Promise<Values[]> {
  const shape = [paths, where.map(([path]) => path), mode] as const;
  const plan = readPlans(source, JSON.stringify(shape), () => readPlan(source, ...shape));
  const matching = where.length > 0 ? allOf([isWanted, ...source.conditions(where)]) : isWanted;
  const rows = await database.query(plan.select(matching));
  return plan.recordsOf(database, rows, childLimit);
}

/** Inside a transaction, the record is locked until it ends. */
export async function findRecord(
  database: Database,
  source: Expressions,
  key: Values,
  options: ReadOptions,
): Promise<Values | undefined> {
  const mode = "changes" in database ? "locking" : "lookup";
  const [record] = await select(database, source, matchingKey(source, key), options, mode);
  if (record || !source.unmanaged || mode === "lookup") return record;
  // A locking read hides the rows that a database policy allows reading but not updating.
  return (await select(database, source, matchingKey(source, key), options, "plain"))[0];
}

/** Like `findRecord` for each key, which must be spelled as it is stored. */
export async function readRecords(
  database: Database,
  source: Expressions,
  keys: readonly Values[],
  options: ReadOptions,
): Promise<(Values | undefined)[]> {
  const { table } = source;
  const mode = "changes" in database ? "locking" : "plain";
  const results: (Values | undefined)[] = [];
  for (const some of slicesOf(table, keys)) {
    const names = Object.keys(some[0] ?? {});
    const identity = (it: Values) => uniqueKeyOf(table.fields, names, it);
    const records = await select(database, source, matchingAnyKey(source, some), options, mode);
    const byKey = new Map(records.map((it) => [identity(it), it]));
    byKey.delete(undefined);
    for (const key of some)
      results.push(Object.keys(key).length === names.length ? byKey.get(identity(key)) : undefined);
  }
  return results;
}

export async function readRecord(
  database: Database,
  source: Expressions,
  key: Values,
  options: ReadOptions,
): Promise<Values> {
  const { where = [], version } = options;
  const record = await findRecord(database, source, key, options);
  if (record) return requireVersion(source.table, record, version);
  const mismatch =
    where.length > 0 && "changes" in database
      ? await mismatchError(source, where, (some, paths) =>
          findRecord(database, source, key, { where: some, with: paths }),
        )
      : undefined;
  throw mismatch ?? new ToolError("not_found", notFoundText(source.table, key, where));
}

export function notFoundText(table: Table, key: Values, where: readonly AnyCondition[]): string {
  const scope = conditionsText(table, where);
  return `No ${nounOf(table)}${scope && ` whose ${scope}`} has ${valuesText(table, key, Object.keys(key))}.`;
}

export function requireVersion(table: Table, record: Values, version: number | undefined): Values {
  const [name] = Object.entries(table.fields).find(([, { auto }]) => auto === "version") ?? [];
  if (name === undefined || version === undefined || record[name] === version) return record;
  if (record[name] === undefined && !table.isUnmanaged)
    throw new ToolError("forbidden", "This reads a field that your role may not see.");
  throw new ToolError(
    "conflict",
    `${name} ${version} is stale: the ${nounOf(table)} is at ${quote(record[name])}.`,
  );
}

const probes = memoPerOwner<Template>();

/**
 * Checks for duplicates before the write, so that the error names the fields on any database and
 * 1.5 equals 1.50. Only the rows of `source` count. The error quotes no value of the fields in
 * `withheld`.
 */
export async function refuseDuplicates(
  database: Database,
  source: Expressions,
  record: Values,
  written: Values,
  { withheld = [], others }: { withheld?: readonly string[]; others?: Sql | undefined } = {},
): Promise<void> {
  const { table } = source;
  const taken: string[] = [];
  for (const group of uniqueGroups(source.table)) {
    if (!group.some((name) => name in written) || group.some((name) => record[name] === undefined))
      continue;
    if (source.visible(group).length < group.length) continue;
    const isTakenIn = async (rows: Expressions) => {
      const same = matchingKey(rows, Object.fromEntries(group.map((it) => [it, record[it]])));
      const probe = probes(rows, "", () =>
        template(rows.dialect, sql`select 1 ${rows.rows([], [hole(0)])} limit 1`),
      );
      return (await database.query(probe(others ? allOf([same, others]) : same))).length > 0;
    };
    const values = () =>
      valuesText(
        table,
        record,
        group.filter((name) => !withheld.includes(name)),
      );
    if (await isTakenIn(source)) taken.push(`Another ${nounOf(table)} already has ${values()}.`);
    // A deleted record keeps its key, by which it can be restored.
    else if (group === table.key && table.softDelete && (await isTakenIn(source.withDeleted))) {
      const message = `A deleted ${nounOf(table)} has ${values()}. Restore it, or choose another.`;
      throw new ToolError("conflict", message, { isExplained: true });
    }
  }
  if (taken.length > 0) throw new ToolError("conflict", taken.join(" "));
}

function valuesText(table: Table, record: Values, names: readonly string[]): string {
  const shown = names.filter((name) => !table.fields[name]?.hidden);
  return (
    joinList(
      shown.map((name) => `${argumentName(table, name)} ${quote(record[name])}`),
      "and",
    ) || "a value that must be unique"
  );
}
