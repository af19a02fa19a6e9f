import { fieldOf } from "../../model/paths.js";
import type { Filter, FilteredTool } from "../../model/tools/tool.js";
import { operatorPhrase } from "../../runtime/values/condition-text.js";
import { isFreeText } from "../../runtime/values/field.js";
import { groupByRelation } from "../../runtime/values/path-parser.js";
import { argumentName } from "../../runtime/values/table.js";
import { capitalised } from "../wording.js";

export function filterNotes(tool: FilteredTool): [string, string | undefined][] {
  return tool.filters.map((filter) => [filter.name, filterNote(tool, filter)]);
}

/** Returns one sentence for all the filters that have no note of their own. */
export function filterRules(tool: FilteredTool): string | undefined {
  const unexplained = tool.filters.filter((filter) => filterNote(tool, filter) === undefined);
  const rules = [
    unexplained.some(({ operator, field }) => operator === "eq" && isFreeText(field)) &&
      "text filters match exactly",
    unexplained.some(({ operator }) => operator === "gte" || operator === "lte") &&
      "ranges are inclusive",
    ...groupByRelation(
      tool.entity.table,
      tool.filters.map(({ path }) => path),
    )
      .filter(({ paths }) => paths.length > 1)
      .map(({ toMany }) => `one of its ${toMany.path} must match all filters on them`),
  ].filter((rule) => rule !== false);
  return rules.length === 0 ? undefined : `${capitalised(rules.join("; "))}.`;
}

/** Describes how a filter compares, unless its name already says so. */
function filterNote(
  { entity: { table } }: FilteredTool,
  { name, path, operator }: Filter,
): string | undefined {
  const base = argumentName(table, path);
  const lower = [`min_${base}`, `${base}_from`];
  const upper = [`max_${base}`, `${base}_to`];
  const usualNames: Partial<Record<Filter["operator"], string[]>> = {
    eq: [base],
    gt: lower,
    gte: lower,
    lt: upper,
    lte: upper,
  };
  const field = fieldOf(table, path);
  const { list, isRelation, toMany } = field;
  if (isRelation) return `true: has no ${path}; false: has some`;
  if (list && (operator === "eq" || operator === "contains"))
    return name === base ? "One item that it has" : `One of its ${path}`;
  if (usualNames[operator]?.includes(name) && !list)
    return operator === "gt" || operator === "lt" ? "exclusive" : undefined;
  if (operator === "missing") return `true: ${path} is empty; false: it is set`;
  const subject = list
    ? `${operator === "ne" ? "each" : "one"} of ${path}`
    : `${toMany ? "some " : ""}${path}`;
  const inAnyCase = operator === "contains" || operator === "prefix" ? ", in any case" : "";
  return `${subject} ${operatorPhrase(field, operator)} ${operator === "in" ? "one of these" : "this"}${inAnyCase}`;
}
