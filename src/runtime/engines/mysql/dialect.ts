import { sql } from "kysely";
import type { Sql } from "../../query/database.js";
import type { Dialect } from "../../query/dialect.js";
import { storedType } from "../../schema/layout.js";
import { type Field, isInstant, isNumeric, isTemporal } from "../../values/field.js";
import type { Bucket } from "../../values/time.js";
import { standardSyntax } from "../standard-syntax.js";
import { Compiler, compile } from "./compiler.js";
import { foldedPattern } from "./folded-pattern.js";
import type { Locks } from "./locks.js";
import type { Server } from "./server.js";
import { timeLimits } from "./settings.js";
import { toLocal } from "./time-zone.js";
import { exactText, fromText, jsonPath, withText } from "./values.js";
import { mysqlWriteInspector } from "./write-inspector.js";

const buckets: Record<Bucket, (time: string) => string> = {
  day: (time) => `date_format(${time}, '%Y-%m-%d')`,
  week: (time) => `date_format(${time}, '%x-W%v')`,
  month: (time) => `date_format(${time}, '%Y-%m')`,
  quarter: (time) => `concat(date_format(${time}, '%Y-Q'), quarter(${time}))`,
  year: (time) => `date_format(${time}, '%Y')`,
};

const listItems = (list: Sql) =>
  sql`json_table(${list}, '$[*]' columns (value longtext character set utf8mb4 path '$')) as _mcpgen`;

/** An instant is given in the session's time zone, which is UTC except in an unmanaged database's writes. */
export const inSessionZone = (instant: Sql) =>
  sql`(${instant} + interval timestampdiff(second, utc_timestamp(), now()) second)`;

/** Doubles are summed by their decimal text wherever a decimal holds each of them. */
function sumOfDoubles(value: Sql): Sql {
  const fits = sql`${value} = 0 or abs(${value}) between 1e-13 and 1e27`;
  const exact = sql`sum(case when ${fits} then ${fromText("decimal", value)} end)`;
  const digits = sql`trim(trailing '.' from trim(trailing '0' from ${exact}))`;
  // A sum of the largest doubles would overflow to 0, so their exponents are lowered first.
  const lowered = sql`concat(substring_index(${value}, 'e', 1), 'e', substring_index(${value}, 'e', -1) - 280)`;
  const huge = sql`sum(case when abs(${value}) > 1e260 then ${fromText("decimal", lowered)} end)`;
  return sql`if(min(${fits}), ${digits}, if(max(abs(${value})) > 1e290, concat(${huge}, 'e280'), cast(sum(${value}) as char)))`;
}

export function mysqlDialect(server: Server, locks: Locks, isUnmanaged: boolean): Dialect {
  const text = (value: Sql) => exactText(server, value);
  const typed = (field: Field, bound: Sql) =>
    !field.list && (isTemporal(field) || field.type === "decimal")
      ? fromText(storedType(field), bound)
      : bound;

  function hasFolded(stored: Sql, folded: string, isPrefix: boolean): Sql {
    const value = text(stored);
    if (folded === "") return sql`${value} is not null`;
    const inAscii = sql`locate(${folded}, lower(concat(${value}))) ${sql.raw(isPrefix ? "= 1" : "> 0")}`;
    return sql`if(length(${value}) = char_length(${value}), ${inAscii}, ${value} regexp ${foldedPattern(folded, isPrefix)})`;
  }

  return {
    ...standardSyntax,
    name: "mysql",
    Compiler,
    nullsSortFirst: true,
    dropsFinalZeros: true,
    sortTerm({ column, descending, nulls }) {
      const term = sql`${column} ${sql.raw(descending ? "desc" : "asc")}`;
      if (nulls === undefined || (nulls === "last") === descending) return term;
      return sql`(${column}) is null ${sql.raw(descending ? "desc" : "asc")}, ${term}`;
    },
    asText: text,
    asBigint: (value) => sql`cast(${value} as signed)`,
    rowLimit: (bound) => bound,
    defaultRow: sql`() values ()`,
    returning: undefined,
    // `analyze table` would commit, and InnoDB updates its statistics by itself.
    analyze: undefined,
    longText: "longtext",
    createOwnTable: (name, columns, indexed) =>
      `create table if not exists ${name} (${columns}${indexed ? `, index (${indexed})` : ""}) engine InnoDB collate ${server.collation}`,
    jsonPart: (json, keys) =>
      text(
        sql`json_unquote(nullif(${text(sql`json_extract(${json}, ${sql.raw(jsonPath(keys))})`)}, 'null'))`,
      ),
    parameter: (field, bound) =>
      isUnmanaged && isInstant(field) && !field.list
        ? inSessionZone(typed(field, bound))
        : typed(field, bound),
    // A cast to a decimal would round a value that has too many places, which the column refuses.
    written: (field, bound) => (field.type === "decimal" ? bound : typed(field, bound)),
    comparable: (field, value, insideJson) =>
      insideJson && (isNumeric(field) || field.type === "boolean")
        ? fromText(storedType(field), value)
        : value,
    isIndexable: () => true,
    someItem: (list, test) =>
      sql`exists (select 1 from ${listItems(list)} where ${test(text(sql`_mcpgen.value`))})`,
    joinedItems: (list) =>
      sql`(select group_concat(_mcpgen.value separator ' ') from ${listItems(list)})`,
    hasFolded,
    hasWords(texts, words) {
      const together = sql`concat_ws(' ', ${sql.join(texts.map(text))})`;
      return sql.join(
        words.map((word) => hasFolded(together, word, false)),
        sql` and `,
      );
    },
    narrowByWords: async () => [],
    aggregate: (kind, { type }, _value, comparable) =>
      kind === "sum" && type === "number"
        ? sumOfDoubles(comparable)
        : sql`${sql.raw(kind)}(${comparable})`,
    sumOrder(sum, count) {
      const number = compile(sum).startsWith("if(")
        ? fromText("number", sum)
        : fromText("decimal", sum);
      return count ? sql`(${number} / nullif(${count}, 0))` : number;
    },
    bucket: (unit, time, timeZone) =>
      withText(fromText("datetime", time), (it) => buckets[unit](toLocal(it, timeZone ?? "UTC"))),
    nextKey: sql`null`,
    lock: (table) => (server.isMariaDb ? sql`for update` : sql`for update of ${table}`),
    lockNamed: (name) => sql.raw(locks.named(name)),
    skipLocked: sql`for update skip locked`,
    // Every managed table has a key.
    insertionOrder: () => sql`null`,
    tableNames: sql`select table_name from information_schema.tables where table_schema = database() and table_type <> 'VIEW'`,
    liftTimeout: timeLimits(server),
    // An unmanaged table may have foreign keys that the spec does not know, and nothing would check those.
    deferReferences: isUnmanaged ? undefined : "set foreign_key_checks = 0",
    writeInspector: mysqlWriteInspector,
    loadSpelling: async () => (await import("./queries/spelling.js")).mysqlSpelling(server),
  };
}
