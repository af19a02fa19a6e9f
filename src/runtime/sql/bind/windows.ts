import type { Node, WindowDef } from "libpg-query";
import { shorten } from "../../text/wording.js";
import type { Environment } from "../functions/define.js";
import { located, refuse } from "../query-error.js";
import { type Expression, type Frame, itemAt, type SortKey, type Window } from "../tree.js";
import { isDateOrTimestamp, type SqlType } from "../types.js";
import { lengthOf, readInterval } from "../values/interval.js";
import { isUtc } from "../values/zone.js";
import { expectType, unify } from "./coercion.js";
import { applyFunction, literalOf } from "./scalar-calls.js";
import type { Scope } from "./scope.js";
import { locationOf } from "./syntax.js";

export function bindSortKeys(
  nodes: readonly Node[] | undefined,
  bind: (node: Node | undefined) => Expression,
): SortKey[] {
  return (nodes ?? []).map((it) => {
    const { node, sortby_dir: direction, sortby_nulls: nulls } = "SortBy" in it ? it.SortBy : {};
    if (direction === "SORTBY_USING") refuse("Write asc or desc.", locationOf(node));
    const isDescending = direction === "SORTBY_DESC";
    const isDefault = nulls === undefined || nulls === "SORTBY_NULLS_DEFAULT";
    const hasNullsFirst = isDefault ? isDescending : nulls === "SORTBY_NULLS_FIRST";
    return { value: bind(node), isDescending, hasNullsFirst };
  });
}

/** Fills in what a window takes from the named one that it refers to. */
function expand(
  window: WindowDef,
  name: string | undefined,
  named: readonly WindowDef[],
): WindowDef {
  if (name === undefined) return window;
  const at = named.findIndex((it) => it.name === name);
  const found = named[at] ?? refuse(`There is no window ${shorten(name)}.`);
  const base = expand(found, found.refname, named.slice(0, at));
  if (window.refname === undefined) return base;
  if (window.partitionClause || (window.orderClause && base.orderClause) || hasFrame(base))
    refuse(`A window can only add an order or a frame to ${name}.`);
  return { ...base, ...window };
}

/** The parser's flags for a frame. */
const flags = { given: 1, rows: 4, groups: 8 };

const hasFrame = ({ frameOptions = 0 }: WindowDef) => (frameOptions & flags.given) !== 0;

/** In the order of the rows. The flag of an end is twice that of a start. */
const bounds = [
  [0x20, "unbounded preceding"],
  [0x800, "preceding"],
  [0x200, "current row"],
  [0x2000, "following"],
  [0x80, "unbounded following"],
] as const;

const exclusions = [
  [0x8000, "current row"],
  [0x10000, "group"],
  [0x20000, "ties"],
] as const;

export function bindWindow(over: WindowDef, outer: Scope): Window {
  const { binder } = outer;
  const scope = { ...outer, clause: "a window", windows: undefined, rowFunctions: undefined };
  const window = located(over.location, () =>
    expand(over, over.name ?? over.refname, outer.windows ?? []),
  );
  const partitionBy = (window.partitionClause ?? []).map((it) => binder.value(it, scope));
  const orderBy = bindSortKeys(window.orderClause, (it) => binder.value(it, scope));
  if (!hasFrame(window)) return { partitionBy, orderBy };

  const { frameOptions = 0, startOffset, endOffset } = window;
  const has = (flag: number) => (frameOptions & flag) !== 0;
  const unit = has(flags.rows) ? "rows" : has(flags.groups) ? "groups" : "range";
  if (unit === "groups" && orderBy.length === 0) refuse("A frame of groups needs an order by.");
  const isByValue = unit === "range" && (startOffset ?? endOffset) !== undefined;
  if (isByValue && orderBy.length !== 1) refuse("A range with an offset needs one sort key.");
  const key = isByValue ? itemAt(orderBy, 0) : undefined;
  const boundOf = (factor: number, offset: Node | undefined) => {
    const [, words = "current row"] = bounds.find(([flag]) => has(flag * factor)) ?? [];
    if (!offset) return words;
    const given = binder.value(offset, scope);
    return `${offsetOf(given, key?.value.type ?? "bigint", binder.environment)} ${words}`;
  };
  const frame: Frame = {
    unit,
    start: boundOf(1, startOffset),
    end: boundOf(2, endOffset),
    exclude: exclusions.find(([flag]) => has(flag))?.[1],
  };
  if (!key || !isDateOrTimestamp(key.value.type)) return { partitionBy, orderBy, frame };
  // Every engine can measure a range in whole numbers.
  const value = applyFunction("_epoch_microseconds", [key.value], binder.environment);
  return { partitionBy, orderBy: [{ ...key, value }], frame };
}

/** Returns a frame's offset as a numeral, for a sort key of this type. */
function offsetOf(given: Expression, key: SqlType, environment: Environment): string {
  if (!isDateOrTimestamp(key) && !["integer", "bigint", "float"].includes(key))
    refuse(`A range cannot be measured in ${key}. Sort by x::float, or use rows.`);
  const type = isDateOrTimestamp(key) ? "interval" : key === "float" ? key : "bigint";
  const offset = literalOf(expectType(type, given, "this frame", environment), environment)?.value;
  if (offset === undefined || offset === null) refuse("A frame's offset must be a literal.");
  const span = type === "interval" ? readInterval(String(offset)) : undefined;
  const hasUnevenDays = key === "timestamptz" && !isUtc(environment.timeZone);
  if (span && (span.months !== 0 || (span.days !== 0 && hasUnevenDays)))
    refuse(`Give a range in ${hasUnevenDays ? "hours, or sort by x::date" : "days"}.`);
  const numeral = String(span ? lengthOf(span) : offset);
  if (numeral.startsWith("-") || Number(numeral) > 2 ** 60)
    refuse("A frame's offset is negative or too large.");
  return numeral;
}

interface WindowFunction {
  /** `value`s share one type, which is also the result's. A `count` is a literal. */
  readonly parameters: readonly ("value" | "count")[];
  readonly required?: number;
  readonly returns?: SqlType;
  readonly leastCount?: number;
}

const offsetFunction: WindowFunction = {
  parameters: ["value", "count", "value"],
  required: 1,
  leastCount: 0,
};

export const windowFunctions = new Map<string, WindowFunction>([
  ["row_number", { parameters: [], returns: "bigint" }],
  ["rank", { parameters: [], returns: "bigint" }],
  ["dense_rank", { parameters: [], returns: "bigint" }],
  ["percent_rank", { parameters: [], returns: "float" }],
  ["cume_dist", { parameters: [], returns: "float" }],
  ["ntile", { parameters: ["count"], returns: "integer" }],
  ["lag", offsetFunction],
  ["lead", offsetFunction],
  ["first_value", { parameters: ["value"] }],
  ["last_value", { parameters: ["value"] }],
  ["nth_value", { parameters: ["value", "count"] }],
]);

export function windowCall(
  name: string,
  { parameters, required = parameters.length, returns, leastCount = 1 }: WindowFunction,
  given: readonly Expression[],
  over: Window,
  environment: Environment,
): Expression {
  if (given.length < required || given.length > parameters.length)
    refuse(`Write ${name}(${parameters.join(", ")}) over (…).`);
  const values = unify(
    given.filter((_, at) => parameters[at] === "value"),
    name,
    environment,
  );
  const args = given.map((it, at) => {
    if (parameters[at] === "value") return itemAt(values, at === 0 ? 0 : 1);
    const count = literalOf(expectType("integer", it, name, environment), environment);
    const size = Number(count?.value ?? -1);
    if (!count || size < leastCount || size >= 2 ** 31)
      refuse(`The count in ${name} must be a literal of at least ${leastCount}.`);
    return count;
  });
  return { kind: "window", type: returns ?? itemAt(values, 0).type, name, args, over };
}
