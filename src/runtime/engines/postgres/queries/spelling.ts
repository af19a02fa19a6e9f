import { sql } from "kysely";
import pg from "pg";
import type { Sql } from "../../../query/database.js";
import { maxQueryBytes } from "../../../query/limits.js";
import type { Fault, Spelling } from "../../../sql/print/spelling.js";
import { isOpaque, sqlTypeOf } from "../../../sql/schema.js";
import type { SqlType } from "../../../sql/types.js";
import { isBinary } from "../../../values/field.js";
import { driverErrorOf } from "../../outages.js";
import { zoneMarker } from "../settings.js";
import { spell, spellAggregate, typeNames } from "./templates.js";

const castTo = (type: SqlType, value: Sql) => sql`(${value})::${sql.raw(typeNames[type])}`;

/** In the collation "C", these would know only ASCII. */
const knowsLetters = /^(?:lower|upper|initcap|~~\*|~\*?|regexp_\w+|substring)$/;

/** The first pattern that matches the SQLSTATE decides. */
const faults: readonly [RegExp, Fault][] = [
  [/^42704|^53400/, "memory"],
  [/^21000/, "severalRows"],
  [/^22012/, "divisionByZero"],
  [/^22003/, "outOfRange"],
  [/^22P02/, "invalidNumber"],
  [/^2200[789]|^22015/, "invalidTime"],
  [/^22001|^54000/, "textTooLong"],
  [/^22/, "invalidArgument"],
  [/^0A|^54|^42P(?:1[09]|2[012])|^42803/, "unsupported"],
];

/** What PostgreSQL keeps beside each value. */
const bytesPerRow = 32;

/**
 * `work_mem` bounds neither a text that an aggregate builds nor the rows that a recursion has seen.
 * So a setting of the transaction counts their bytes, and past the limit an unknown setting is read.
 */
function charge(values: readonly Sql[]): Sql {
  const sizes = values.map((it) => sql`coalesce(pg_catalog.octet_length((${it})::text), 0)`);
  const before = sql`coalesce(nullif(pg_catalog.current_setting('mcpgen.kept', true), '')::int8, 0)`;
  const total = sql.join([before, ...sizes, sql.lit(bytesPerRow)], sql` + `);
  const kept = sql`pg_catalog.set_config('mcpgen.kept', (${total})::text, true)::int8`;
  const name = sql`case when ${kept} > ${sql.lit(maxQueryBytes / 2)} then 'too much memory' else 'mcpgen.kept' end`;
  return sql`(pg_catalog.current_setting(${name}) is not null)`;
}

/** A managed database sorts text by code point. An unmanaged one keeps its own collations. */
export function postgresSpelling(isUnmanaged: boolean): Spelling {
  const collated = (type: SqlType, value: Sql, collation = '"C"') =>
    type === "text" && !isUnmanaged ? sql`(${value} collate ${sql.raw(collation)})` : value;
  return {
    constant(type, value, isCompared) {
      const bound = sql.val(typeof value === "boolean" ? String(value) : value);
      // Without a cast, it is compared as a citext if the column is one.
      return isCompared && type === "text" ? bound : collated(type, castTo(type, bound));
    },
    call(entry, args) {
      const collation = knowsLetters.test(entry.name) ? '"default"' : undefined;
      const given = collation
        ? args.map((it, at) => collated(entry.parameters[at] ?? "text", it, collation))
        : args;
      return collated(entry.returns, spell(entry, given));
    },
    aggregate: spellAggregate,
    key: () => undefined,
    single: (select) => sql`(${select})`,
    now: sql`pg_catalog.statement_timestamp()`,
    inTimeZone: (value) => sql`${sql.raw(zoneMarker)} ${value}`,
    recursiveColumn: (type, value) =>
      type === "text"
        ? sql`(${value})::text collate ${sql.raw(isUnmanaged ? '"default"' : '"C"')}`
        : castTo(type, value),
    column(field, stored, { isInsideJson, columnType }) {
      const type = sqlTypeOf(field);
      if (isBinary(field) && !field.list)
        return isInsideJson
          ? sql`(length(rtrim(${stored}, '=')) * 3 / 4)`
          : sql`octet_length(${stored})`;
      if (isInsideJson || isOpaque(field)) return collated(type, castTo(type, stored));
      if (columnType === undefined) return stored;
      const isWhole = type === "integer" || type === "bigint";
      if (isWhole && !columnType.startsWith("int"))
        return sql`(case when ${stored} between -9223372036854775808 and 9223372036854775807 and ${stored} = trunc(${stored}) then (${stored})::int8 end)`;
      if (type === "float" && columnType === "numeric")
        return sql`(case when abs(${stored}) < 1e-307 then 0 when abs(${stored}) < 1e308 then (${stored})::float8 end)`;
      return type === "float" || type === "numeric" ? castTo(type, stored) : stored;
    },
    items: (list, alias) =>
      sql`jsonb_array_elements_text(nullif((${list})::jsonb, 'null')) as ${alias} (value)`,
    charge,
    isBigint: (columnType) => columnType === "int8" || columnType === "numeric",
    faultIn(error) {
      const cause = driverErrorOf(error);
      const code = cause instanceof pg.DatabaseError ? (cause.code ?? "") : "";
      return faults.find(([pattern]) => pattern.test(code))?.[1];
    },
  };
}
