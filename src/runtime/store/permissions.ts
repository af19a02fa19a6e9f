import { sql } from "kysely";
import { grantsAllowing } from "../access/grants.js";
import type { Rule } from "../access/rules.js";
import { ToolError } from "../common/errors.js";
import type { Database, Sql } from "../query/database.js";
import { type Restricted, type Unrestricted, pathsInRules } from "../query/expressions.js";
import { virtualRow } from "../query/virtual-row.js";
import type { Action } from "../values/grant.js";
import type { Values } from "../values/json.js";
import { rootOf } from "../values/paths.js";
import { nounOf } from "../values/table.js";
import { withoutUnreadable } from "../values/unreadable.js";
import { keyOf, matchingKey } from "./lookups.js";
import { writeNoteOf } from "./notes.js";

// These functions find the caller's rules that allow an action. `restricted` is the table as the
// caller sees it.

export function requirePermission({ grants, table }: Restricted, action: Action): Rule[] {
  const allowed = grantsAllowing(grants, action);
  if (allowed.length > 0) return allowed;
  throw new ToolError("forbidden", `Your role may not ${action} ${nounOf(table)} records.`);
}

/**
 * Returns the rules that allow the action on all of these fields. Two rules that each allow some of
 * them do not combine. `others` are paths that the write also empties or reads.
 */
export function rulesAllowingWrite(
  restricted: Restricted,
  action: "create" | "update",
  written: Values,
  others: readonly string[] = [],
): Rule[] {
  const isWritten = (name: string) =>
    written[name] !== undefined || others.map(rootOf).includes(name);
  const allowed = requirePermission(restricted, action).filter(({ hide }) => !hide.some(isWritten));
  if (allowed.length > 0) return allowed;
  throw new ToolError("forbidden", "Your role may not write one of these fields.");
}

/** Reports a record that one of the caller's roles can see, but that none of them may write. */
export function readOnlyRecordError({ table }: Restricted, verb: "change" | "delete"): ToolError {
  const what = verb === "change" ? `make this change to this` : "delete this";
  return new ToolError(
    "forbidden",
    `Your role may not ${what} ${nounOf(table)}. Nothing was changed.`,
  );
}

/** Returns the rules that a stored record matches. */
export function matchingRules(
  database: Database,
  restricted: Restricted,
  rules: readonly Rule[],
  record: Values,
): Promise<Rule[]> {
  const source = restricted.unrestricted.withDeleted;
  return evaluateRules(database, source, rules, (paths) => {
    const key = keyOf(source.table, record);
    // A record with a write note may no longer be readable.
    return Object.keys(key).length > 0 && writeNoteOf(record) === undefined
      ? source.rows(paths, [matchingKey(source, key)])
      : virtualRow(source, paths, withoutUnreadable(source.table, record));
  });
}

/** Returns the rules that a record with these values would match. */
export function matchingRulesIfStored(
  database: Database,
  restricted: Restricted,
  rules: readonly Rule[],
  values: Values,
): Promise<Rule[]> {
  const source = restricted.unrestricted.withDeleted;
  return evaluateRules(database, source, rules, (paths) =>
    virtualRow(source, paths, withoutUnreadable(source.table, values)),
  );
}

async function evaluateRules(
  database: Database,
  source: Unrestricted,
  rules: readonly Rule[],
  rows: (paths: readonly string[]) => Sql,
): Promise<Rule[]> {
  const conditional = rules.filter(({ where }) => where.length > 0);
  if (conditional.length === 0) return [...rules];
  const tests = conditional.map(
    (rule) => sql`case when ${source.matchesAnyRule([rule])} then 1 else 0 end`,
  );
  const [row = []] = await database.query(
    sql`select ${sql.join(tests)} ${rows(pathsInRules(conditional))}`,
  );
  return rules.filter(
    (rule) => !conditional.includes(rule) || Number(row[conditional.indexOf(rule)]) === 1,
  );
}
