import { sql } from "kysely";
import { ToolError } from "../errors.js";
import type { Database } from "../store/database.js";
import type { Expressions } from "../store/expressions.js";
import type { AnyCondition } from "../store/repository.js";
import { nounOf } from "../store/table.js";
import { series } from "../text/wording.js";
import type { Values } from "../values/json.js";
import { rootOf, stepsAlong } from "../values/paths.js";
import type { Action } from "./rules.js";

// What the store asks before and after it acts for a caller. `seen` is the table as they see it.

export function requireRight({ rule, table }: Expressions, action: Action): void {
  if (rule && !rule.can.includes(action))
    throw new ToolError("forbidden", `Your role may not ${action} ${nounOf(table)} records.`);
}

export function refuseHidden(
  { rule }: Expressions,
  written: Values,
  cleared: readonly string[] = [],
): void {
  const hidden =
    rule?.hide.filter(
      (name) => written[name] !== undefined || cleared.map(rootOf).includes(name),
    ) ?? [];
  if (hidden.length > 0)
    throw new ToolError("forbidden", "Your role may not write one of these fields.");
}

async function countOf(
  database: Database,
  on: Expressions,
  conditions: readonly AnyCondition[],
): Promise<number> {
  const [row] = await database.query(
    sql`select count(*) ${on.rows(
      conditions.map(([path]) => path),
      on.conditions(conditions),
    )}`,
  );
  return Number(row?.[0]);
}

/** A record that has just been written must still be one of the caller's. */
export async function requireInside(
  transaction: Database,
  seen: Expressions,
  record: Values,
): Promise<void> {
  const { rule, table } = seen;
  if (!rule || rule.where.length === 0) return;
  const key = table.key.map((name): AnyCondition => [name, "eq", record[name]]);
  if (key.length > 0 && (await countOf(transaction, seen, key)) > 0) return;
  throw outside(seen);
}

/** Whether a stored record has values for which any record, and so a new one too, is not the caller's. */
export async function isOutsideBy(
  database: Database,
  { rule, table, unrestricted }: Expressions,
  values: readonly AnyCondition[],
): Promise<boolean> {
  const decided =
    rule?.where.filter(([path]) =>
      values.some(([name]) => name === stepsAlong(table.fields, path)[0]?.name),
    ) ?? [];
  return (
    decided.length > 0 && (await countOf(database, unrestricted, [...values, ...decided])) === 0
  );
}

export function outside(seen: Expressions): ToolError {
  const { rule: { where = [] } = {}, table } = seen;
  const paths = seen.visible(
    where.map(([path]) => path).filter((path) => !seen.field(path).hidden),
  );
  const advice = paths.length > 0 ? ` Check its ${series([...new Set(paths)], "and")}.` : "";
  return new ToolError(
    "forbidden",
    `The ${nounOf(table)} would be outside the records that you may reach. Nothing was changed.${advice}`,
  );
}

/** The records that a delete would take with it. */
export async function requireCascade(
  transaction: Database,
  seen: Expressions,
  referring: AnyCondition,
): Promise<void> {
  const { rule } = seen;
  if (!rule) return;
  const all = await countOf(transaction, seen.unrestricted, [referring]);
  const own = rule.can.includes("delete")
    ? await transaction.query(
        sql`select count(*) ${seen.rows([], seen.unrestricted.conditions([referring]))}`,
      )
    : [];
  if (Number(own[0]?.[0] ?? 0) < all)
    throw new ToolError(
      "forbidden",
      "This would also remove records that you may not delete. Nothing was changed.",
    );
}
