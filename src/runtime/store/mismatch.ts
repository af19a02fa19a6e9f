import { ToolError } from "../common/errors.js";
import type { Expressions } from "../query/expressions.js";
import { recordName, shownAmong } from "../rules/violation.js";
import { joinList } from "../text/wording.js";
import { conditionsText, valuePhrase } from "../values/condition-text.js";
import type { AnyCondition } from "../values/condition.js";
import type { Values } from "../values/json.js";
import { groupByRelation } from "../values/path-parser.js";
import { valueAt } from "../values/paths.js";

/** Reads the record under these conditions, with these paths. */
type Find = (
  where: readonly AnyCondition[],
  paths: readonly string[],
) => Promise<Values | undefined>;

/**
 * Says why a record that the caller can see is outside a write's conditions. Returns undefined if
 * there is no such record, or if the reason is hidden.
 */
export async function mismatchError(
  source: Expressions,
  where: readonly AnyCondition[],
  find: Find,
): Promise<ToolError | undefined> {
  const { table } = source;
  const shown = shownAmong(source, [...new Set(where.map(([path]) => path))]);
  const single = shown.filter((path) => !source.parse(path).toMany);
  const hidden = where.filter(([path]) => !shown.includes(path));
  const record = await find(hidden, single);
  if (!record) return undefined;

  const reasons: string[] = [];
  for (const path of single) {
    const conditions = where.filter(([it]) => it === path);
    if (await find(conditions, [])) continue;
    const value = valueAt(record, path);
    const [[, operator, operand = null] = [], another] = conditions;
    const needed =
      !another && (operator === "eq" || operator === "in")
        ? joinList([operand].flat().map(valuePhrase), "or")
        : `one whose ${conditionsText(table, conditions)}`;
    const present = value === undefined ? `no ${path}` : `${path} ${valuePhrase(value)}`;
    reasons.push(`${recordName(table, record)} has ${present}; this tool needs ${needed}.`);
  }
  for (const { toMany } of groupByRelation(table, shown)) {
    const conditions = where.filter(([it]) => source.parse(it).toMany?.path === toMany.path);
    if (await find(conditions, [])) continue;
    const needed = conditionsText(table, conditions);
    reasons.push(
      `${recordName(table, record)} does not match; this tool needs one whose ${needed}.`,
    );
  }
  return reasons.length > 0
    ? new ToolError("not_found", reasons.join(" "), { isExplained: true })
    : undefined;
}
