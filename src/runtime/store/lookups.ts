import { sql } from "kysely";
import { isOutsideBy, outside } from "../access/rights.js";
import { ToolError } from "../errors.js";
import { memos } from "../memo.js";
import { quote, series } from "../text/wording.js";
import type { Values } from "../values/json.js";
import type { Database, Sql } from "./database.js";
import { allOf, type Expressions } from "./expressions.js";
import type { AnyCondition, Guard, Linked } from "./repository.js";
import { conditionsText } from "./scope.js";
import { argumentName, nounOf, type Table, uniqueGroups } from "./table.js";
import { hole, template } from "./template.js";

export function matchingKey(on: Expressions, key: Values): Sql {
  const names = Object.keys(key).filter((name) => key[name] !== undefined);
  // Anything less than a whole key would let a write reach many records.
  if (!uniqueGroups(on.table).some((group) => group.every((name) => names.includes(name)))) {
    throw new Error(`${quote(key)} is not a key of ${on.table.name}`);
  }
  return allOf(on.conditions(names.map((name) => [name, "eq", key[name]])));
}

const readings = memos<ReturnType<typeof reading>>();

function reading(
  on: Expressions,
  paths: readonly string[],
  narrowing: readonly string[],
  locks: boolean,
) {
  const linked = on.visible(paths).map((path) => on.columnPath(path));
  const names = [...new Set([...on.visible(), ...linked])];
  const rows = on.rows([...linked, ...narrowing], [hole(0)]);
  return {
    select: template(
      sql`select ${on.selection(names)} ${rows} ${locks ? on.dialect.lock(on.from) : sql``}`,
    ),
    decode: on.decoder(names),
  };
}

/** Inside a transaction, the record is locked until it ends. */
export async function readRecord(
  database: Database,
  on: Expressions,
  key: Values,
  options: Guard<AnyCondition> & Linked,
): Promise<Values> {
  const { where = [], version } = options;
  const shape = [options.with ?? [], where.map(([path]) => path), "changes" in database] as const;
  const { select, decode } = readings(on, JSON.stringify(shape), () => reading(on, ...shape));
  const [row] = await database.query(
    select(allOf([matchingKey(on, key), ...on.conditions(where)])),
  );
  const noun = nounOf(on.table);
  if (!row) {
    const scope = conditionsText(on.table, where);
    throw new ToolError(
      "not_found",
      `No ${noun}${scope && ` whose ${scope}`} has ${valuesText(on.table, key, Object.keys(key))}.`,
    );
  }

  const record = decode(row);
  const [name] = Object.entries(on.table.fields).find(([, { auto }]) => auto === "version") ?? [];
  if (name !== undefined && version !== undefined && record[name] !== version) {
    throw new ToolError(
      "conflict",
      `${name} ${version} is stale: the ${noun} is at ${quote(record[name])}.`,
    );
  }
  return record;
}

/**
 * Asking first names the fields on any database, and compares 1.5 with 1.50. Every row counts, seen
 * or not. But a name that is unique within another team is refused as it would be if it were free.
 */
export async function refuseDuplicates(
  database: Database,
  on: Expressions,
  record: Values,
  written: Values,
  ...others: Sql[]
): Promise<void> {
  const taken: string[] = [];
  let isOutside = false;
  for (const group of uniqueGroups(on.table)) {
    if (!group.some((name) => name in written) || group.some((name) => record[name] === undefined))
      continue;
    const values = group.map((name): AnyCondition => [name, "eq", record[name]]);
    const same = on.unrestricted.conditions(values);
    const rows = await database.query(
      sql`select 1 from ${on.from} where ${allOf([...same, ...others])} limit 1`,
    );
    if (rows.length === 0) continue;
    if (await isOutsideBy(database, on, values)) isOutside = true;
    else
      taken.push(
        `Another ${nounOf(on.table)} already has ${valuesText(on.table, record, on.visible(group))}.`,
      );
  }
  if (taken.length > 0) throw new ToolError("conflict", taken.join(" "));
  if (isOutside) throw outside(on);
}

function valuesText(table: Table, record: Values, names: readonly string[]): string {
  const shown = names.filter((name) => !table.fields[name]?.hidden);
  return (
    series(
      shown.map((name) => `${argumentName(table, name)} ${quote(record[name])}`),
      "and",
    ) || "a value that must be unique"
  );
}
