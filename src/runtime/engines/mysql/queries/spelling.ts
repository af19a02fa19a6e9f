import { sql } from "kysely";
import type { Sql, SqlValue } from "../../../query/database.js";
import { storedType } from "../../../schema/layout.js";
import { DataError } from "../../../sql/data-error.js";
import type { ScalarFunction } from "../../../sql/functions/define.js";
import type { Fault, Feature, Spelling } from "../../../sql/print/spelling.js";
import { isOpaque } from "../../../sql/schema.js";
import { isDateOrTimestamp, type SqlType, type Value } from "../../../sql/types.js";
import { readInterval, writeInterval } from "../../../sql/values/interval.js";
import { decimalOf, exponentOf, numeralOf, round } from "../../../sql/values/numeric.js";
import { type Field, isBinary } from "../../../values/field.js";
import { driverErrorOf } from "../../outages.js";
import { compile, literal } from "../compiler.js";
import { failedWith } from "../errors.js";
import { checkedMarker, computingErrors, failureIn } from "../failure.js";
import type { Server } from "../server.js";
import { decimalType, exactText, fromText, itemsOf, maxWholeDigits, withText } from "../values.js";
import { maxScale } from "../wire-values.js";
import { writeAggregate } from "./aggregates.js";
import { unavailable, type Writer, type Writers } from "./call.js";
import { asWhole, intervalWriters, lengthIn, packed, unpacked } from "./intervals.js";
import { asDouble, numberWriters } from "./numbers.js";
import { textWriters } from "./text.js";
import { timeWriters } from "./time.js";

/** Unlike PostgreSQL's, MySQL's own give null for a null. */
const extreme =
  (name: string): Writer =>
  (a, b) =>
    `${name}(coalesce(${a}, ${b}), coalesce(${b}, ${a}))`;

const writers: Writers = {
  ...numberWriters,
  ...textWriters,
  ...timeWriters,
  ...intervalWriters,
  least: extreme("least"),
  greatest: extreme("greatest"),
};

function writerOf({ id, name }: ScalarFunction): Writer | undefined {
  return writers[id] ?? writers[name];
}

/** A function that repeats its argument doubles the statement with each level of nesting. */
const maxCallLength = 2 ** 21;

function limited(text: string): Sql {
  if (text.length > maxCallLength) unavailable("room for an expression that is nested so deeply");
  return sql.raw(`(${text.includes(checkedMarker) ? "" : checkedMarker}${text})`);
}

const castTargets: Record<SqlType, string> = {
  boolean: "signed",
  integer: "signed",
  bigint: "signed",
  numeric: decimalType,
  float: "double",
  text: "char(100000)",
  uuid: "char(36)",
  date: "date",
  time: "time(6)",
  timestamp: "datetime(6)",
  timestamptz: "datetime(6)",
  interval: "decimal(50)",
};

function constant(type: SqlType, value: Value | null, { collation }: Server): string {
  if (value === null)
    return `cast(null as ${{ ...castTargets, text: "char(1)", numeric: "decimal(1)" }[type]})`;
  if (typeof value === "number") return `(${value.toExponential()})`;
  if (typeof value !== "string") return `(${literal(value)})`;
  if (type === "text" || type === "uuid") return `(${literal(value)} collate ${collation})`;
  if (type === "interval") return asWhole(String(packed(readInterval(value))));
  if (type !== "numeric") return `cast('${value.replace("Z", "")}' as ${castTargets[type]})`;
  const exact = decimalOf(value);
  const kept = round(exact, Math.min(exact.scale, maxScale));
  if (exponentOf(kept) >= maxWholeDigits) throw new DataError("outOfRange");
  return `cast(${numeralOf(kept)} as decimal(${maxWholeDigits + kept.scale}, ${kept.scale}))`;
}

/** What is left of a sum that was too long for an intermediate table. */
const cutNumber = /^-?9{27,}\.9{30}/;

function result(type: SqlType, value: NonNullable<SqlValue>): SqlValue {
  const text = String(value);
  if (type === "interval") return writeInterval(unpacked(BigInt(text)));
  if (isDateOrTimestamp(type) && text.startsWith("0000")) throw new DataError("invalidTime");
  if (type === "numeric" && cutNumber.test(text)) throw new DataError("outOfRange");
  return value;
}

const faults: readonly [readonly number[], Fault][] = [
  [[1242], "severalRows"],
  [[1365], "divisionByZero"],
  [[1264, 1916], "outOfRange"],
  [[1411, 1441, 1525], "invalidTime"],
  [[1301, 1406], "textTooLong"],
  [[1210, 3020], "invalidArgument"],
  [[1038, 1114, 1260, 1931, 3170], "memory"],
  // A form that it lacks, an outer row that a subquery cannot reach, or too many tables or levels.
  [
    [
      1054, 1064, 1109, 1111, 1116, 1117, 1118, 1139, 1235, 1436, 1473, 3577, 3586, 3593, 4008,
      4014, 4015, 4016, 4017, 4018, 4019, 4020, 4022,
    ],
    "unsupported",
  ],
];

function faultIn(error: unknown): Fault | undefined {
  const cause = driverErrorOf(error);
  if (!(cause instanceof Error && computingErrors.has(cause))) return undefined;
  if (!failedWith(error, 1292))
    return failureIn(error) ?? faults.find(([numbers]) => failedWith(error, ...numbers))?.[1];
  // One number stands for every cast that loses something, and only the message names its type.
  const [type = ""] = cause.message.split(" value");
  return /CHAR/.test(type) ? "textTooLong" : /date|time/i.test(type) ? "invalidTime" : "outOfRange";
}

const lacks = new Set<Feature>([
  "aggregate filter",
  "correlated source",
  "full join",
  "lag default",
  "limited in",
  "nulls order",
  "values source",
]);

/** A managed column has the widest scale, and a query computes with the field's. */
const hasOwnScale = ({ scale = maxScale, computed, list }: Field) =>
  scale < maxScale && !computed && !list;

/** Texts compare by code point, also in an unmanaged table. */
export function mysqlSpelling(server: Server): Spelling {
  const enclosed = (args: readonly Sql[]) => args.map((it) => `(${compile(it)})`);
  // A function may give a text in a collation of its own.
  const typed = (type: SqlType, value: Sql) => (type === "text" ? exactText(server, value) : value);
  return {
    lacks,
    nullSafeEquals: "<=>",
    fixedOrder: { joins: sql`straight_join`, afterJoins: sql`rand() < 2` },
    // MariaDB shares one sort among windows that each fit a third, and gives one of them wrong results.
    ...(server.isMariaDb && { windowSeparator: sql`floor(rand())` }),
    changesColumn: hasOwnScale,
    constant: (type, value) => sql.raw(constant(type, value, server)),
    call(entry, args, site) {
      const write =
        writerOf(entry) ?? unavailable(entry.name === "cast" ? `cast ${entry.id}` : entry.id);
      return typed(entry.returns, limited(write.apply({ ...site, server }, enclosed(args))));
    },
    aggregate: (entry, args, { isDistinct = false, orderBy, after, literals = [] }) =>
      limited(
        writeAggregate(entry, enclosed(args), {
          server,
          isDistinct,
          orderBy: orderBy && compile(orderBy),
          over: after ? compile(after) : "",
          hasLiteralAt: (at) => literals[at] !== undefined,
        }),
      ),
    key: (type, value) => (type === "interval" ? withText(value, lengthIn) : undefined),
    single: (select) => sql`(${select})`,
    now: sql`utc_timestamp(6)`,
    inTimeZone: (value) => value,
    result,
    windowResult: (type, value) => (type === "float" ? withText(value, asDouble) : value),
    // The first part of a recursion decides how wide each column is.
    recursiveColumn: (type, value) =>
      typed(type, sql`cast(${value} as ${sql.raw(castTargets[type])})`),
    column(field, stored, { isInsideJson, columnType }) {
      if (isBinary(field) && !field.list)
        return isInsideJson
          ? sql`(length(trim(trailing '=' from ${stored})) * 3 div 4)`
          : sql`length(${stored})`;
      if (isOpaque(field)) return stored;
      if (isInsideJson) return fromText(storedType(field), exactText(server, stored));
      if (columnType === undefined)
        return hasOwnScale(field) ? sql`round(${stored}, ${sql.lit(field.scale ?? 0)})` : stored;
      if (field.type === "number" && columnType !== "double") return fromText("number", stored);
      const isWhole = field.type === "integer" || field.type === "bigint";
      if (!isWhole || columnType.endsWith("int")) return stored;
      return sql`(case when ${stored} between -9223372036854775808 and 9223372036854775807 and ${stored} = truncate(${stored}, 0) then cast(${stored} as signed) end)`;
    },
    items: (list, alias) => sql.raw(itemsOf(compile(list), compile(alias), "text")),
    isBigint: (columnType) => columnType === "bigint" || columnType === "decimal",
    faultIn,
  };
}
