import { SqliteQueryCompiler, sql } from "kysely";
import type { Sql } from "../../query/database.js";
import type { Dialect } from "../../query/dialect.js";
import { storedType } from "../../schema/layout.js";
import { isUtc } from "../../sql/values/zone.js";
import type { Field } from "../../values/field.js";
import type { Bucket } from "../../values/time.js";
import { standardSyntax } from "../standard-syntax.js";
import { jsonPath, sqliteTypes } from "./ddl.js";
import { narrowByWords } from "./word-index.js";
import { sqliteWriteInspector } from "./write-inspector.js";

const needsOf = (field: Field) => sqliteTypes[storedType(field)].needs;

const bucketsOf: Record<Bucket, (day: Sql) => Sql> = {
  day: (day) => day,
  week: (day) => sql`strftime('%G-W%V', ${day})`,
  month: (day) => sql`substr(${day}, 1, 7)`,
  quarter: (day) => sql`(substr(${day}, 1, 4) || '-Q' || ((substr(${day}, 6, 2) + 2) / 3))`,
  year: (day) => sql`substr(${day}, 1, 4)`,
};

export const sqliteDialect: Dialect = {
  ...standardSyntax,
  name: "sqlite",
  Compiler: SqliteQueryCompiler,
  nullsSortFirst: true,
  jsonPart: (json, keys) => sql`json_extract(${json}, ${sql.raw(jsonPath(keys))})`,
  parameter: (_, bound) => bound,
  comparable: (field, value, insideJson) => {
    if (needsOf(field) === "decimal key") return sql`decimal_key(${value})`;
    return needsOf(field) === "cast in JSON" && insideJson ? sql`cast(${value} as integer)` : value;
  },
  isIndexable: (field) => needsOf(field) !== "decimal key",
  someItem: (list, test) =>
    sql`exists (select 1 from json_each(${list}) as _mcpgen where ${test(sql`_mcpgen.value`)})`,
  joinedItems: (list) =>
    sql`(select group_concat(_mcpgen.value, ' ') from json_each(${list}) as _mcpgen)`,
  hasFolded: (text, folded, isPrefix) =>
    sql`instr(fold(${text}), ${folded}) ${sql.raw(isPrefix ? "= 1" : "> 0")}`,
  hasWords: (texts, words) =>
    sql`has_words(concat_ws(' ', ${sql.join(texts)}), ${words.join(" ")})`,
  narrowByWords,
  aggregate: (kind, field, value, comparable) => {
    // SQLite's own sum rounds fractions, and fails past 64 bits.
    return kind !== "sum" && needsOf(field) !== "decimal key"
      ? sql`${sql.raw(kind)}(${comparable})`
      : sql`${sql.raw(`decimal_${kind}`)}(${value})`;
  },
  sumOrder: (sum, count = sql`1`) => sql`quotient_key(${sum}, ${count})`,
  bucket: (unit, time, timeZone) =>
    bucketsOf[unit](
      timeZone === undefined || isUtc(timeZone)
        ? sql`substr(${time}, 1, 10)`
        : sql`local_day(${timeZone}, ${time})`,
    ),
  writeInspector: sqliteWriteInspector,
  loadSpelling: async () => (await import("./queries/spelling.js")).sqliteSpelling,
  nextKey: sql`null`,
  lock: () => sql``,
  insertionOrder: (table) => sql`${table}._rowid_`,
  tableNames: sql`select name from sqlite_schema where type = 'table'`,
};
