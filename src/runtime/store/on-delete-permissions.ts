import { sql } from "kysely";
import { grantsAllowing, seesAllRows, grantsShowing } from "../access/grants.js";
import type { Rule } from "../access/rules.js";
import { ToolError } from "../common/errors.js";
import type { Database } from "../query/database.js";
import { type Restricted, pathsInRules } from "../query/expressions.js";
import type { AnyCondition } from "../values/condition.js";
import { ownFieldsOf } from "../values/dependencies.js";
import type { Json } from "../values/json.js";
import { parsePath } from "../values/path-parser.js";
import type { Referrer } from "./references.js";

// A delete needs permission for each write that it causes. `restricted` is the referring table.

/**
 * Returns the rules that allow clearing a reference. The record must still match one of them
 * afterwards.
 */
export function rulesAllowingClear({ grants, table }: Restricted, name: string): Rule[] {
  const survives = ([path, operator, value]: AnyCondition) => {
    if (!ownFieldsOf(table, [path]).includes(name)) return true;
    const { first, toMany } = parsePath(table, path);
    // What an expression makes of an empty reference is not known here.
    if (first.name !== name || toMany?.rest !== undefined) return false;
    return operator === "ne" || (operator === "missing" && value === true);
  };
  return grantsShowing(grantsAllowing(grants, "update"), name).filter(({ where }) =>
    where.every(survives),
  );
}

export function clearForbiddenError(): ToolError {
  return new ToolError(
    "forbidden",
    "This would also empty a reference in records where you may not. Nothing was changed.",
  );
}

/** Refuses before any of the records that refer to a key is touched, or is given to a hook. */
export async function requireOnDeletePermission(
  transaction: Database,
  restricted: Restricted,
  { name, ref: { onDelete } }: Referrer,
  key: Json | undefined,
): Promise<void> {
  if (onDelete === "restrict") return;
  const deleters = grantsAllowing(restricted.grants, "delete");
  // A record that may be deleted need not be clearable, if a cascade turns out to take it.
  const allowed =
    onDelete === "cascade"
      ? deleters
      : [
          ...rulesAllowingClear(restricted, name),
          ...(restricted.table.key.length > 0 ? deleters : []),
        ];
  if (seesAllRows(allowed)) return;
  const source = restricted.unrestricted;
  const disallowed = [
    ...source.conditions([[name, "eq", key]]),
    sql`${source.matchesAnyRule(allowed)} is not true`,
  ];
  const found = await transaction.query(
    sql`select 1 ${source.rows(pathsInRules(allowed), disallowed)} limit 1`,
  );
  if (found.length === 0) return;
  if (onDelete === "clear") throw clearForbiddenError();
  throw new ToolError(
    "forbidden",
    "This would also remove records that you may not delete. Nothing was changed.",
  );
}
