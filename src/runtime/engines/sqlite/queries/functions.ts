import type { SqlValue } from "../../../query/database.js";
import { DataError } from "../../../sql/data-error.js";
import type { Accumulator, AggregateFunction, Environment } from "../../../sql/functions/define.js";
import { aggregates, scalars } from "../../../sql/functions/index.js";
import type { Value } from "../../../sql/types.js";
import { sortKey } from "../../../sql/values/compare.js";
import type { NativeDatabase, Operand } from "../native/driver.js";
import { helperNames, nameOf, type Use } from "./names.js";

const options = { deterministic: true, varargs: true };

const stored = (value: Value | null): SqlValue =>
  typeof value === "boolean" ? BigInt(value) : value;

export const slowCalls = scalars.entries.flatMap((it) => (it.isSlow ? [`"${nameOf(it)}"(`] : []));

/** Gives a connection the functions of the query language. `environment` is read at each call. */
export function addQueryFunctions(database: NativeDatabase, environment: () => Environment): void {
  for (const entry of scalars.entries)
    database.function(nameOf(entry), options, (...values: Operand[]) =>
      stored(entry.evaluate(environment(), values)),
    );
  for (const entry of aggregates.entries)
    for (const use of ["plain", "distinct", "window"] as const) addAggregate(database, entry, use);
  for (const type of ["numeric", "interval"] as const)
    database.function(helperNames.key(type), options, (value: Operand) =>
      value === null ? null : sortKey(type, String(value)),
    );
  database.aggregate<Operand[]>(helperNames.single, {
    deterministic: true,
    start: () => [],
    step(values, value = null) {
      if (values.length > 0) throw new DataError("severalRows");
      return [value];
    },
    result: ([value = null]) => value,
  });
}

type State = Accumulator<readonly Operand[], Value>;

function addAggregate(database: NativeDatabase, entry: AggregateFunction, use: Use): void {
  database.aggregate<State>(nameOf(entry, use), {
    deterministic: true,
    start: () => (use === "distinct" ? onceEach(entry) : entry.start(use === "window")),
    step: (state, ...values) => (state.add(...values), state),
    inverse: use === "window" ? (state, ...values) => (state.remove(...values), state) : undefined,
    result: (state) => stored(state.result()),
  });
}

function onceEach(entry: AggregateFunction): State {
  const state = entry.start(false);
  const seen = new Set<string>();
  const keyOf = (value: Operand, at: number) =>
    value === null ? null : String(sortKey(entry.parameters[at] ?? "text", value));
  return {
    ...state,
    add(...values) {
      const key = JSON.stringify(values.map(keyOf));
      if (!seen.has(key)) state.add(...values);
      seen.add(key);
    },
  };
}
