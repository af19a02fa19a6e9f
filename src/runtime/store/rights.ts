import { sql } from "kysely";
import { allowing } from "../access/grants.js";
import type { Rule } from "../access/rules.js";
import { ToolError } from "../common/errors.js";
import type { Database, Sql } from "../query/database.js";
import { type Restricted, type Unrestricted, pathsIn } from "../query/expressions.js";
import type { Action } from "../values/grant.js";
import type { Values } from "../values/json.js";
import { parsePath } from "../values/path-parser.js";
import { rootOf } from "../values/paths.js";
import { nounOf, type Table } from "../values/table.js";
import { keyOf, matchingKey } from "./lookups.js";
import { remarkOn } from "./remarks.js";

// Which of a caller's rules allow something. `restricted` is the table as they see it.

export function requireRight({ grants, table }: Restricted, action: Action): Rule[] {
  const allowed = allowing(grants, action);
  if (allowed.length > 0) return allowed;
  throw new ToolError("forbidden", `Your role may not ${action} ${nounOf(table)} records.`);
}

/** The rules that allow the action on all of these fields. Two that each allow a part do not add up. */
export function allowedBy(
  restricted: Restricted,
  action: "create" | "update",
  written: Values,
  cleared: readonly string[] = [],
): Rule[] {
  const isWritten = (name: string) =>
    written[name] !== undefined || cleared.map(rootOf).includes(name);
  const allowed = requireRight(restricted, action).filter(({ hide }) => !hide.some(isWritten));
  if (allowed.length > 0) return allowed;
  throw new ToolError("forbidden", "Your role may not write one of these fields.");
}

/** For a record that one role shows, and that no role which allows the write reaches. */
export function readOnlyRecord({ table }: Restricted, verb: "change" | "delete"): ToolError {
  const what = verb === "change" ? `make this change to this` : "delete this";
  return new ToolError(
    "forbidden",
    `Your role may not ${what} ${nounOf(table)}. Nothing was changed.`,
  );
}

/** The table's own field that a path starts in. */
export function firstField({ fields }: Table, path: string): string {
  return parsePath(fields, path).first.name;
}

/** Those of the rules that a stored record is inside. */
export function holding(
  database: Database,
  { unrestricted: on }: Restricted,
  rules: readonly Rule[],
  record: Values,
): Promise<Rule[]> {
  return tested(database, on, rules, (paths) => {
    const key = keyOf(on.table, record);
    // A record with a remark may not be there to be read again.
    return Object.keys(key).length > 0 && remarkOn(record) === undefined
      ? on.rows(paths, [matchingKey(on, key)])
      : rowOf(on, paths, record);
  });
}

/** Those of the rules that a record with these values would be inside. */
export function holdingIfStored(
  database: Database,
  { unrestricted: on }: Restricted,
  rules: readonly Rule[],
  values: Values,
): Promise<Rule[]> {
  return tested(database, on, rules, (paths) => rowOf(on, paths, values));
}

/** The empty select gives each value the type and the collation of its column. */
function rowOf(on: Unrestricted, paths: readonly string[], values: Values): Sql {
  const names = [...new Set(paths.map((path) => firstField(on.table, path)))];
  const row = sql.join(names.map((name) => on.written(name, values[name])));
  const source = sql`(select ${on.columns(names)} from ${on.from} where false union all select ${row})`;
  return on.rows(paths, [], sql`${source} as ${sql.id(on.table.name)}`);
}

async function tested(
  database: Database,
  on: Unrestricted,
  rules: readonly Rule[],
  rows: (paths: readonly string[]) => Sql,
): Promise<Rule[]> {
  const limited = rules.filter(({ where }) => where.length > 0);
  if (limited.length === 0) return [...rules];
  const tests = limited.map((rule) => sql`case when ${on.inside([rule])} then 1 else 0 end`);
  const [row = []] = await database.query(sql`select ${sql.join(tests)} ${rows(pathsIn(limited))}`);
  return rules.filter(
    (rule) => !limited.includes(rule) || Number(row[limited.indexOf(rule)]) === 1,
  );
}
