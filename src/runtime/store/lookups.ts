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
import { hole, template } from "../query/template.js";
import { quote, joinList } from "../text/wording.js";
import { conditionsText } from "../values/condition-text.js";
import type { AnyCondition } from "../values/condition.js";
import type { Values } from "../values/json.js";
import { argumentName, nounOf, type Table, uniqueGroups } from "../values/table.js";
import { withReadNote } from "./notes.js";
import type { Guard, Linked } from "./repository.js";

/** The values that find a record again: its key, or else a unique group. Empty if it has neither. */
export function keyOf(table: Table, record: Values): Values {
  const [group = []] = uniqueGroups(table).filter((it) => it.every((name) => name in record));
  return Object.fromEntries(group.map((name) => [name, record[name]]));
}

export function matchingKey(source: Expressions, key: Values): Sql {
  const names = Object.keys(key).filter((name) => key[name] !== undefined);
  // Anything less than a whole key would let a write reach many records.
  if (!uniqueGroups(source.table).some((group) => group.every((name) => names.includes(name)))) {
    throw new Error(`${quote(key)} is not a key of ${source.table.name}`);
  }
  return allOf(source.conditions(names.map((name) => [name, "eq", key[name]])));
}

const readPlans = memoPerOwner<ReturnType<typeof readPlan>>();

function readPlan(
  source: Expressions,
  paths: readonly string[],
  filtered: readonly string[],
  locks: boolean,
) {
  const shown = source.visible(paths);
  const linked = shown.map((path) => source.columnPath(path));
  const flagged = flaggableInputs(source, shown);
  const names = [...new Set([...source.visible(), ...linked])];
  const rows = source.rows([...linked, ...filtered], [hole(0)]);
  const canLock = locks && (source.dialect.relation?.(source.table.name).canLock ?? true);
  const selected = [source.selection(names), ...flagged.map((it) => unreadableFlag(source, it))];
  const decode = source.decoder(names);
  const hasChildren = shown.some((path) => source.parse(path).toMany);
  return {
    select: template(
      source.dialect,
      sql`select ${sql.join(selected)} ${rows} ${canLock ? source.dialect.lock(sql.id(source.table.name)) : sql``}`,
    ),
    async recordOf(database: Database, row: SqlValue[]) {
      const record = decode(row);
      const unreadable = pathsWithFlagSet(flagged, [row]);
      if (hasChildren) unreadable.push(...(await addChildren(database, source, [record], shown)));
      return withReadNote(record, unreadableNote(source, unreadable));
    },
  };
}

/** Inside a transaction, the record is locked until it ends. */
export async function readRecord(
  database: Database,
  source: Expressions,
  key: Values,
  options: Guard<AnyCondition> & Linked,
): Promise<Values> {
  const { where = [], version } = options;
  const read = async (locks: boolean) => {
    const shape = [options.with ?? [], where.map(([path]) => path), locks] as const;
    const plan = readPlans(source, JSON.stringify(shape), () => readPlan(source, ...shape));
    const [row] = await database.query(
      plan.select(allOf([matchingKey(source, key), ...source.conditions(where)])),
    );
    return row && plan.recordOf(database, row);
  };
  const locks = "changes" in database;
  // A locking read hides the rows that a database policy allows reading but not updating.
  const record = (await read(locks)) ?? (locks && source.unmanaged ? await read(false) : undefined);
  const noun = nounOf(source.table);
  if (!record) {
    const scope = conditionsText(source.table, where);
    throw new ToolError(
      "not_found",
      `No ${noun}${scope && ` whose ${scope}`} has ${valuesText(source.table, key, Object.keys(key))}.`,
    );
  }

  const [name] =
    Object.entries(source.table.fields).find(([, { auto }]) => auto === "version") ?? [];
  if (name !== undefined && version !== undefined && record[name] !== version) {
    if (record[name] === undefined && !source.table.isUnmanaged)
      throw new ToolError("forbidden", "This reads a field that your role may not see.");
    throw new ToolError(
      "conflict",
      `${name} ${version} is stale: the ${noun} is at ${quote(record[name])}.`,
    );
  }
  return record;
}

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
  const taken: string[] = [];
  for (const group of uniqueGroups(source.table)) {
    if (!group.some((name) => name in written) || group.some((name) => record[name] === undefined))
      continue;
    if (source.visible(group).length < group.length) continue;
    const same = source.conditions(group.map((name) => [name, "eq", record[name]]));
    const rows = await database.query(
      sql`select 1 ${source.rows([], others ? [...same, others] : same)} limit 1`,
    );
    if (rows.length === 0) continue;
    const shown = group.filter((name) => !withheld.includes(name));
    taken.push(
      `Another ${nounOf(source.table)} already has ${valuesText(source.table, record, shown)}.`,
    );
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
