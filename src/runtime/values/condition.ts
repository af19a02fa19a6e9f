import type { Json } from "./json.js";
import type { Path, ValueAt } from "./paths.js";

export const operators = [
  "eq",
  "ne",
  "in",
  "lt",
  "lte",
  "gt",
  "gte",
  "contains",
  "prefix",
  "missing",
] as const;

export type Operator = (typeof operators)[number];

/** A filter such as `["age", "gte", 18]`. It is ignored if its value is `undefined`. */
export type Condition<Row> = {
  [P in Path<Row>]: ConditionOn<P, ItemOf<ValueAt<Row, P>>>;
}[Path<Row>];

type ItemOf<Value> = Value extends readonly (infer Item)[] ? Item : Value;

type ConditionOn<P, Item> =
  | readonly [P, "eq" | "ne" | "lt" | "lte" | "gt" | "gte", Item | undefined]
  | readonly [P, "contains" | "prefix", Item | string | undefined]
  | readonly [P, "in", Item[] | undefined]
  | readonly [P, "missing", boolean | undefined];

export type AnyCondition = readonly [path: string, operator: Operator, value: Json | undefined];
