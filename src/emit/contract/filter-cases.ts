import { fieldOf } from "../../model/paths.js";
import type { Filter, FilteredTool, FixedCondition, SearchTool } from "../../model/tools/tool.js";
import { type Json, textOf, type Values } from "../../runtime/values/json.js";
import { hasWords, itemsOf, meetsCondition } from "./oracle.js";
import { validValue } from "./sample-values.js";
import type { Sample, Samples } from "./samples.js";

/** The value to send for each filter. */
export type Operands = ReadonlyMap<Filter, Json>;

type FilterSource = Pick<FilteredTool, "where" | "filters">;

/** Search arguments, with one record that they must find and one that they must not. */
export interface SearchCase {
  readonly args: Values;
  readonly found: Sample;
  readonly missed: Sample;
}

export function conditionsOf({ where }: FilterSource, operands: Operands): FixedCondition[] {
  return [
    ...where,
    ...[...operands].map(([{ path, operator }, value]): FixedCondition => [path, operator, value]),
  ];
}

export function argumentsOf(operands: Operands): Values {
  return Object.fromEntries([...operands].map(([{ name }, value]) => [name, value]));
}

/** Returns the records' own values as filter operands, so that a bound is met exactly. */
function operandsFrom(
  samples: Samples,
  { path, operator, field }: Filter,
  records: readonly Sample[],
): Json[] {
  if (operator === "missing") return [true, false];
  const isPart =
    operator === "prefix" || (operator === "contains" && !fieldOf(samples.entity.table, path).list);
  const items = records.flatMap(({ values }) => itemsOf(samples.valueAt(values, path)).slice(0, 1));
  const parts = isPart
    ? items.map((item) =>
        Array.from(textOf(item).toUpperCase())
          .slice(operator === "prefix" ? 0 : 1, -1)
          .join(""),
      )
    : [];
  const operands = [...parts.filter(Boolean), ...items].map((item) =>
    operator === "in" ? [item] : item,
  );
  return operands.filter((operand) => validValue(field, operand, "arguments") !== undefined);
}

/** Picks values for the required filters that match as many samples as possible. */
export function requiredOperands(tool: FilterSource, samples: Samples): Operands {
  const chosen = new Map<Filter, Json>();
  for (const filter of tool.filters.filter(({ field }) => !field.optional)) {
    const countMatches = (operand: Json) =>
      samples.matching(conditionsOf(tool, new Map([...chosen, [filter, operand]]))).length;
    const ranked = operandsFrom(samples, filter, [
      ...samples.matching(conditionsOf(tool, chosen)),
      ...samples.all,
    ]).map((operand) => ({ operand, count: countMatches(operand) }));
    const [best] = ranked.sort((a, b) => b.count - a.count);
    if (best) chosen.set(filter, best.operand);
  }
  return chosen;
}

/** Returns operands for the same filters that match `record`. Those that already match are kept. */
export function operandsMatching(
  record: Sample,
  operands: Operands,
  samples: Samples,
): Operands | undefined {
  const matching = new Map<Filter, Json>();
  for (const [filter, current] of operands) {
    const operand = [current, ...operandsFrom(samples, filter, [record])].find((it) =>
      meetsCondition(samples, record.values, [filter.path, filter.operator, it]),
    );
    if (operand === undefined) return undefined;
    matching.set(filter, operand);
  }
  return matching;
}

export function filterCase(
  tool: FilteredTool,
  filter: Filter,
  samples: Samples,
  required: Operands,
): SearchCase | undefined {
  const rest = new Map([...required].filter(([it]) => it !== filter));
  const conditions = conditionsOf(tool, rest);
  const pool = samples.matching(conditions);
  const { path, operator } = filter;
  const cases = operandsFrom(samples, filter, pool).flatMap((operand) => {
    const condition: FixedCondition = [path, operator, operand];
    const matches = ({ values }: Sample) => meetsCondition(samples, values, condition);
    // A record exactly on the bound distinguishes an inclusive comparison from a strict one.
    const isEdge = ({ values }: Sample) =>
      meetsCondition(samples, values, [path, operator === "missing" ? "missing" : "eq", operand]);
    const nearest = [...pool.filter(isEdge), ...pool];
    const found = nearest.find(matches);
    const missed =
      nearest.find((it) => !matches(it)) ??
      pool
        .flatMap((it) => (it === found ? [] : (samples.adapt(it, conditions, condition) ?? [])))
        .find((it) => found && samples.canCoexist(found, it));
    return found && missed
      ? [{ args: argumentsOf(new Map([...rest, [filter, operand]])), found, missed }]
      : [];
  });
  // A sample without the value fails every comparison, so it makes the weakest test.
  return cases.find(({ missed }) => samples.valueAt(missed.values, path) !== undefined) ?? cases[0];
}

export function queryCase(
  { searchPaths }: SearchTool,
  samples: Samples,
  path: string,
  pool: readonly Sample[],
  required: Operands,
): SearchCase | undefined {
  const cases = pool.flatMap((found) => {
    const query = itemsOf(samples.valueAt(found.values, path))
      .slice(0, 1)
      .map(textOf)
      .join("")
      .toUpperCase()
      .slice(0, 60);
    const missed = pool.find(({ values }) => !hasWords(samples, values, searchPaths, query));
    const isUsable =
      missed &&
      hasWords(samples, found.values, searchPaths, query) &&
      validValue({ type: "string" }, query) !== undefined;
    return isUsable ? [{ args: { ...argumentsOf(required), query }, found, missed }] : [];
  });
  return cases[0];
}
