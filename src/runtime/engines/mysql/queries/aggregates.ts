import type { AggregateFunction } from "../../../sql/functions/define.js";
import type { SqlType } from "../../../sql/types.js";
import { failingIf } from "../failure.js";
import type { Server } from "../server.js";
import { unavailable } from "./call.js";
import { asWhole, divided, partsOf } from "./intervals.js";
import { asDecimal, asDouble, asInteger, roundedQuotient } from "./numbers.js";
import { bounded } from "./text.js";
import { asTimestamp } from "./time-fields.js";

export interface Use {
  readonly server: Server;
  readonly isDistinct: boolean;
  /** The keys of an `order by` among the arguments. */
  readonly orderBy: string | undefined;
  /** Its `over (…)`, or nothing. */
  readonly over: string;
  readonly hasLiteralAt: (at: number) => boolean;
}

/** Reads a value of each type back from its text in a list. */
function fromListed(type: SqlType, text: string, { collation }: Server): string {
  if (type === "text" || type === "uuid")
    return `(convert(unhex(${text}) using utf8mb4) collate ${collation})`;
  if (type === "timestamp" || type === "timestamptz") return asTimestamp(text);
  if (type === "date" || type === "time")
    return `cast(${text} as ${type === "time" ? "time(6)" : type})`;
  if (type === "float") return asDouble(text);
  if (type === "numeric") return asDecimal(text);
  return type === "interval" ? asWhole(text) : `cast(${text} as signed)`;
}

/** MySQL has no aggregate that picks by position, so the sorted values are joined to a text and cut. */
function percentile(
  entry: AggregateFunction,
  value: string,
  given: string,
  server: Server,
): string {
  const [type = "float"] = entry.parameters;
  const item = type === "text" || type === "uuid" ? `hex(${value})` : value;
  const list = `group_concat(${item} order by ${value} ${entry.name.endsWith("_desc") ? "desc" : "asc"})`;
  const at = (place: string) =>
    fromListed(type, `substring_index(substring_index(${list}, ',', ${place}), ',', -1)`, server);
  const fraction = failingIf(`${given} not between 0 and 1`, "invalidArgument", given);
  if (entry.name.includes("disc")) return at(`greatest(ceil(${fraction} * count(${value})), 1)`);
  const place = `${fraction} * (count(${value}) - 1)`;
  const [low, high] = [at(`floor(${place}) + 1`), at(`ceil(${place}) + 1`)];
  return `(${low} + mod(${place}, 1) * (${high} - ${low}))`;
}

function stringAgg(text: string, separator: string, use: Use): string {
  if (use.over !== "" || !use.hasLiteralAt(1))
    unavailable("string_agg in a window, or with a separator that varies");
  // PostgreSQL finds the distinct values by sorting them.
  const order = use.orderBy ?? (use.isDistinct ? text : undefined);
  const before = `coalesce(${separator}, '')`;
  const joined = `group_concat(${use.isDistinct ? "distinct " : ""}concat(${before}, ${text})${order ? ` order by ${order}` : ""} separator '')`;
  return bounded(`substr(${joined}, char_length(${before}) + 1)`);
}

function ofPairs(
  name: string,
  [givenY, givenX]: readonly string[],
  of: (name: string, value: string) => string,
) {
  const [y, x] = [`(${givenY} + 0 * ${givenX})`, `(${givenX} + 0 * ${givenY})`];
  const [xx, yy, count] = [of("var_pop", x), of("var_pop", y), of("count", x)];
  // This loses fewer digits than the mean of the products would.
  const xy = `((${of("var_pop", `${x} + ${y}`)} - ${xx} - ${yy}) / 2)`;
  const slope = `${xy} / nullif(${xx}, 0)`;
  return {
    corr: `${xy} / nullif(sqrt(${xx} * ${yy}), 0)`,
    covar_pop: xy,
    covar_samp: `${xy} * ${count} / nullif(${count} - 1, 0)`,
    regr_slope: slope,
    regr_intercept: `${of("avg", y)} - ${slope} * ${of("avg", x)}`,
  }[name];
}

const spreads: Readonly<Record<string, string>> = {
  variance: "var_samp",
  var_samp: "var_samp",
  var_pop: "var_pop",
  stddev: "stddev_samp",
  stddev_samp: "stddev_samp",
  stddev_pop: "stddev_pop",
};

const extremes: Readonly<Record<string, string>> = {
  min: "min",
  max: "max",
  bool_and: "min",
  every: "min",
  bool_or: "max",
};

/**
 * A sum of doubles that overflows gives 0, whereas a product fails. So each term is multiplied by
 * this first, and as a power of two it changes no digit.
 */
const headroom = 2 ** 30;

export function writeAggregate(
  entry: AggregateFunction,
  args: readonly string[],
  use: Use,
): string {
  const { name, parameters } = entry;
  const [type] = parameters;
  const [value = "", second = ""] = args;
  const of = (own: string, argument: string) =>
    `${own}(${use.isDistinct ? "distinct " : ""}${argument}) ${use.over}`;
  if (extremes[name]) return `${extremes[name]}(${value}) ${use.over}`;
  if (type === "float" && (name === "sum" || name === "avg"))
    return `(${of(name, `${value} * ${headroom}`)} / ${headroom})`;
  if (name === "sum") return type === "integer" ? asInteger(of("sum", value)) : of("sum", value);
  if (name === "avg" && type === "interval")
    return divided(partsOf(`(${of("sum", value)})`), `nullif(${of("count", value)}, 0)`);
  if (name === "avg") return roundedQuotient(of("avg", asDecimal(value)));
  if (name === "string_agg") return stringAgg(value, second, use);
  if (name === "median") return percentile(entry, value, "0.5e0", use.server);
  if (name.includes("percentile")) return percentile(entry, value, second, use.server);
  if (use.isDistinct) unavailable(`${name} of distinct values`);
  const spread = spreads[name] && of(spreads[name], asDouble(value));
  if (spread) return type === "float" ? spread : asDecimal(spread);
  return ofPairs(name, args, of) ?? unavailable(name.replace(/^_|_desc$/g, ""));
}
