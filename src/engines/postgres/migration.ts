import type { MigrationPlanner } from "../../database/engine.js";
import { unchangedAttachments } from "../../database/migration/attachments.js";
import {
  type ColumnChange,
  isRetyped,
  type KeptTable,
  keptTables,
  type SchemaChange,
} from "../../database/migration/changes.js";
import { dropAndRenameColumns, planInPlace } from "../../database/migration/statements.js";
import {
  convertedValue,
  backfillValue,
  hasConstantBackfill,
  isUntouched,
  needsBackfill,
  type ValueSql,
} from "../../database/migration/values.js";
import { castTo, identity, postgresDdl, postgresType } from "../../runtime/engines/postgres/ddl.js";
import { identifier, textLiteral } from "../../runtime/schema/layout.js";

const valueSql: ValueSql = {
  now: "now()",
  uuid: "gen_random_uuid()",
  bytes: (digits) => `decode('${digits}', 'hex')`,
  convert(value, old, next, conversion) {
    if (conversion === "wrapped")
      return `case when ${value} is not null then jsonb_build_array(${value}) end`;
    // Casting through text keeps every digit of a double.
    const exact = old.type === "number" ? `${value}::text::numeric` : value;
    if (conversion === "widened") return exact + castTo(next);
    if (next.type === "number") {
      const double = value + castTo(next);
      return `case when ${value} = 0 or abs(${value}) between 1e-307 and 1e308 then case when ${double}::text::numeric = ${value} then ${double} end end`;
    }
    const max = next.type === "integer" ? Number.MAX_SAFE_INTEGER : 2n ** 63n - 1n;
    const fitting = `case when ${exact}::numeric % 1 = 0 and abs(${exact}::numeric) <= ${max} then ${exact}::bigint end`;
    return old.type === "text"
      ? `case when ${value} ~ '^(0|-?[1-9][0-9]*)$' then ${fitting} end`
      : fitting;
  },
  part: (object, key) => `(${object} -> ${textLiteral(key)})`,
  object(original, removed, members) {
    const bare = [original, ...removed.map((key) => `${textLiteral(key)}::text`)].join(" - ");
    const added = members.map(
      ([key, value]) => `jsonb_build_object(${textLiteral(key)}, ${value})`,
    );
    return `case when jsonb_typeof(${original}) = 'object' then ${[`(${bare})`, ...added].join(" || ")} else ${original} end`;
  },
  jsonText: (json, change) => `to_jsonb(${change(`(${json} #>> '{}')`)})`,
  eachItem: (list, alias, change) =>
    `case when jsonb_typeof(${list}) = 'array' then (select coalesce(jsonb_agg(${change(`${alias}.value`)} order by ${alias}.position), '[]') from jsonb_array_elements(${list}) with ordinality as ${alias} (value, position)) else ${list} end`,
  orElse: (value, json) => `coalesce(nullif(${value}::jsonb, 'null'), ${json}::jsonb)`,
};

export const postgresMigrations: MigrationPlanner = {
  ddl: postgresDdl,
  columnType: postgresType,
  plan,
  hasDefault,
};

function plan(change: SchemaChange): string[] {
  const kept = keptTables(change);

  // An index or key must be recreated when its column changes, and a foreign key when the key that
  // it points to is.
  const own = kept.map((table) => {
    const changed = table.pairs.flatMap((it) => (it.old && !isUntouched(it) ? [it.old.name] : []));
    return { table, unchanged: unchangedAttachments(postgresDdl, table, changed) };
  });
  const keyed = own.flatMap(({ table, unchanged }) =>
    unchanged.some(({ isKey }) => isKey) ? [table.old.name] : [],
  );
  const unchanged = own
    .flatMap((it) => it.unchanged)
    .filter(({ target }) => target === undefined || keyed.includes(target));
  return planInPlace(change, { before: postgresDdl, after: postgresDdl, unchanged, alterations });
}

/** Any change to a column's values drops its default. */
function hasDefault(pair: ColumnChange): boolean {
  return pair.old
    ? pair.old.hasDefault === true && isUntouched(pair) && pair.invalidChoices === undefined
    : hasConstantBackfill(pair);
}

function alterations(table: KeptTable): string[] {
  const name = identifier(table.next.name);
  return [...dropAndRenameColumns(table), ...table.pairs.flatMap((it) => columnChanges(name, it))];
}

function columnChanges(table: string, pair: ColumnChange): string[] {
  const { next } = pair;
  const column = identifier(next.name);
  const alter = `alter table ${table} alter column ${column}`;
  const value = convertedValue(pair, valueSql, `${table}.${column}`);
  const old = value === undefined ? undefined : pair.old;
  if (!old && next.increment)
    return [`alter table ${table} add column ${column} ${postgresType(next)} ${identity}`];
  // A default lets an older server, which does not know the column, keep creating records.
  if (!pair.old && hasConstantBackfill(pair))
    return [
      `alter table ${table} add column ${column} ${postgresType(next)}${next.optional ? "" : " not null"} default ${backfillValue(pair, valueSql)}`,
    ];

  const fallback = needsBackfill(pair) ? backfillValue(pair, valueSql) : undefined;
  const changesType = old && isRetyped(pair);
  const mayHoldNull = !old || old.optional === true || needsBackfill(pair);
  const counter = `pg_get_serial_sequence(${textLiteral(table)}, ${textLiteral(next.name)})`;
  const statements = [
    !old && `alter table ${table} add column ${column} ${postgresType(next)}`,
    old?.hasDefault && !hasDefault(pair) && `${alter} drop default`,
    old?.increment && !next.increment && `${alter} drop identity`,
    old && !old.optional && (next.optional ?? mayHoldNull) && `${alter} drop not null`,
    changesType &&
      `${alter} type ${postgresType(next)} using ${convertedValue(pair, valueSql, column)}`,
    old &&
      !changesType &&
      value !== `${table}.${column}` &&
      `update ${table} set ${column} = ${value} where ${column} is distinct from ${value}`,
    fallback !== undefined && `update ${table} set ${column} = ${fallback} where ${column} is null`,
    !next.optional && mayHoldNull && `${alter} set not null`,
    ...(next.increment && !old?.increment
      ? [
          `${alter} add ${identity}`,
          `select setval(${counter}, max(${column})) from ${table} having max(${column}) > 0`,
        ]
      : []),
  ];
  return statements.filter((statement) => typeof statement === "string");
}
