import { PostgresQueryCompiler, sql } from "kysely";
import type { Sql } from "../../query/database.js";
import type { Dialect, SearchedTable } from "../../query/dialect.js";
import { identifier, storedType, textLiteral } from "../../schema/layout.js";
import { accents, letterReplacements } from "../../text/fold.js";
import type { Bucket } from "../../values/time.js";
import { standardSyntax } from "../standard-syntax.js";
import { castTo, comparisonSuffix, partSuffix } from "./ddl.js";
import { activePolicies, bypassedPolicies } from "./policies.js";
import { reusableMarker } from "./prepared.js";
import { postgresWriteInspector } from "./write-inspector.js";

/** Implements `fold` with built-in functions, so that an index can be built on it. */
function folded(text: Sql): Sql {
  const bare = sql`regexp_replace(normalize(${text}, NFKD), ${sql.raw(textLiteral(accents.source))}, '', 'g')`;
  // The database's own locale may know only ASCII.
  const lower = sql`lower(upper(${bare} collate "und-x-icu"))`;
  const plain = Object.entries(letterReplacements).reduce(
    (inner, twins) => sql`replace(${inner}, ${sql.raw(twins.map(textLiteral).join(", "))})`,
    lower,
  );
  return sql`normalize(${plain}, NFC)`;
}

function foldedTogether(texts: readonly Sql[]): Sql {
  return folded(
    sql.join(
      texts.map((text) => sql`coalesce(${text}, '')`),
      sql` || ' ' || `,
    ),
  );
}

/** Returns the expression that a table's word index is built on. */
export function indexedText(source: SearchedTable): Sql {
  return foldedTogether((source.table.searched ?? []).map((path) => source.stored(path)));
}

/** PostgreSQL refuses pattern matching on text whose collation ignores case or accents. */
const withPlainCollation = (text: Sql) => sql`((${text})::text collate "C")`;

const likeAnywhere = (word: string) => `%${word.replace(/[\\%_]/g, "\\$&")}%`;

const bucketFormats: Record<Bucket, string> = {
  day: "YYYY-MM-DD",
  week: 'IYYY-"W"IW',
  month: "YYYY-MM",
  quarter: 'YYYY-"Q"Q',
  year: "YYYY",
};

export const liftTimeout = "set local statement_timeout = 0";

export const postgresDialect: Dialect = {
  ...standardSyntax,
  name: "postgres",
  Compiler: PostgresQueryCompiler,
  nullsSortFirst: false,
  jsonPart: (json, keys) => sql`(${json}::jsonb${sql.raw(partSuffix(keys))})`,
  parameter: (field, value) =>
    sql`${value}${sql.raw(castTo({ type: storedType(field), ...(field.list && { list: true }) }))}`,
  comparable: (field, value, insideJson) =>
    insideJson ? sql`(${value}${sql.raw(comparisonSuffix(storedType(field)))})` : value,
  isIndexable: () => true,
  someItem: (list, test) =>
    sql`exists (select 1 from jsonb_array_elements_text(nullif(${list}::jsonb, 'null')) as _mcpgen (item) where ${test(sql`_mcpgen.item`)})`,
  joinedItems: (list) =>
    sql`(select string_agg(_mcpgen.item, ' ') from jsonb_array_elements_text(nullif(${list}::jsonb, 'null')) as _mcpgen (item))`,
  hasFolded: (text, word, isPrefix) =>
    sql`strpos(${folded(withPlainCollation(text))}, ${word}) ${sql.raw(isPrefix ? "= 1" : "> 0")}`,
  hasWords: (texts, words) =>
    sql`${foldedTogether(texts.map(withPlainCollation))} like all (${words.map(likeAnywhere)}::text[])`,
  narrowByWords: async (_, source, words) =>
    words
      .filter(({ length }) => length >= 3)
      .slice(0, 8)
      .map((word) => sql`${indexedText(source)} like ${likeAnywhere(word)}`),
  // Doubles are summed by their decimal text, because a direct cast would keep only 15 digits.
  aggregate: (kind, { type }, _value, comparable) =>
    kind === "sum" && type === "number"
      ? sql`sum((${comparable})::text::numeric)`
      : sql`${sql.raw(kind)}(${comparable})`,
  sumOrder: (sum, count) => (count ? sql`(${sum}::numeric / nullif(${count}, 0))` : sum),
  bucket(unit, time, timeZone) {
    const local =
      timeZone === undefined ? sql`(${time})::timestamp` : sql`timezone(${timeZone}, ${time})`;
    return sql`(to_char(${local}, ${sql.lit(bucketFormats[unit])}) collate "C")`;
  },
  writeInspector: postgresWriteInspector,
  loadSpelling: async (isUnmanaged) =>
    (await import("./queries/spelling.js")).postgresSpelling(isUnmanaged),
  nextKey: sql`default`,
  advanceSequence(table, column) {
    const sequence = sql`pg_get_serial_sequence(${identifier(table)}, ${column})::regclass`;
    return sql`select setval(${sequence}, max(${sql.id(column)})) from ${sql.id(table)} having max(${sql.id(column)}) > coalesce(pg_sequence_last_value(${sequence}), 0)`;
  },
  reusable: (statement) => sql`${sql.raw(reusableMarker)} ${statement}`,
  lock: (table) => sql`for update of ${table}`,
  lockNamed: (name) =>
    sql`select pg_advisory_xact_lock(hashtextextended(${name} || current_schema(), 0))`,
  skipLocked: sql`for update skip locked`,
  insertionOrder: (table) => sql`${table}.ctid`,
  liftTimeout,
  tableNames: sql`select tablename from pg_tables where schemaname = current_schema()`,
  bypassedPolicies,
  activePolicies,
};
