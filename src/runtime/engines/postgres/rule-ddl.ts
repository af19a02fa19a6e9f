import { sql } from "kysely";
import { commonCalls, type ConstraintSyntax } from "../../rules/constraint-sql.js";
import { identifier, storedType, textLiteral } from "../../schema/layout.js";
import { type RuleDdl, ruleObject, rulePrefix, RuleSql } from "../../schema/rule-objects.js";
import type { SqlType } from "../../sql/types.js";
import type { StoredType } from "../../values/field-types.js";
import { type Field, isComparable } from "../../values/field.js";
import { textOf } from "../../values/json.js";
import type { NoOverlap, Table } from "../../values/table.js";

/** The query language's `integer` has 64 bits. */
const constantTypes: Partial<Record<SqlType, string>> = {
  integer: "bigint",
  float: "double precision",
  text: 'text collate "C"',
};

const syntaxFor = (prefix: string): ConstraintSyntax => ({
  column: (name, field) =>
    !field.list && isComparable(field) ? prefix + identifier(name) : undefined,
  constant: (type, value) => `(${textLiteral(String(value))}::${constantTypes[type] ?? type})`,
  stored: (_, value) => textLiteral(textOf(value)),
  calls: {
    ...commonCalls,
    ...Object.fromEntries(["+", "-", "*"].map((it) => [`${it}(numeric,numeric)`, `($1 ${it} $2)`])),
    "abs(numeric)": "abs($1)",
    "integer::numeric": "$1::numeric",
    "bigint::numeric": "$1::numeric",
    "integer::float": "$1::double precision",
    "-(date,date)": "($1 - $2)::bigint",
    "+(date,integer)": "($1 + $2::integer)",
    "-(date,integer)": "($1 - $2::integer)",
    "-(timestamp,timestamp)": "($1 - $2)",
    "-(timestamptz,timestamptz)": "($1 - $2)",
  },
});

const rangeTypes: Partial<Record<StoredType, string>> = {
  integer: "numrange",
  bigint: "numrange",
  decimal: "numrange",
  date: "daterange",
  datetime: "tstzrange",
  "local datetime": "tsrange",
};

/**
 * Without the extension btree_gist, an exclusion constraint tests equality only of ranges. So each
 * value of `per` becomes a range of one, by its 64-bit hash if its type has no range.
 */
function pointRange(column: string, field: Field): string {
  const range = rangeTypes[storedType(field)];
  const value = range ? column : `hashtextextended(${column}::text, 0)`;
  return `${range ?? "numrange"}(${value}, ${value}, '[]')`;
}

function exclusion(table: Table, own: RuleSql, rule: NoOverlap): string | undefined {
  const [start, test] = [table.fields[rule.from], own.takesUpSpan(rule)];
  const range = start && rangeTypes[storedType(start)];
  const points = rule.per.map((name) => {
    const field = table.fields[name];
    // The text of a double depends on a setting.
    return field?.type === "number"
      ? undefined
      : field && pointRange(own.column(name) ?? "", field);
  });
  if (!range || test === undefined || points.includes(undefined)) return undefined;
  const ranges = [...points, `${range}(${own.column(rule.from)}, ${own.column(rule.to)})`];
  return `exclude using gist (${ranges.map((it) => `${it} with &&`).join(", ")}) where (${test})`;
}

function objectsOf(table: Table) {
  const [own, next, old] = ["", "new.", "old."].map((it) => new RuleSql(table, syntaxFor(it)));
  if (!own || !next || !old) return [];
  const target = identifier(table.name);
  // A table cannot be altered while checks of its rows are waiting for the commit.
  const settle = "set constraints all immediate; set constraints all deferred";
  const constraint = (kind: string, definition: string) =>
    ruleObject(
      table,
      kind,
      (name) => `${settle}; alter table ${target} add constraint ${identifier(name)} ${definition}`,
    );
  const transitions = Object.entries(table.fields)
    .filter(([, field]) => field.transitions)
    .map(([name, field]) =>
      ruleObject(table, "transition", (object) => {
        const body = `begin raise check_violation using message = ${textLiteral(`${name} cannot make this change`)}; end`;
        return `create or replace function ${identifier(object)}() returns trigger language plpgsql as ${textLiteral(body)};
          create trigger ${identifier(object)} after update on ${target} for each row
          when (${next.refusesTransition(name, field, old)}) execute function ${identifier(object)}()`;
      }),
    );
  return [
    ...own.checks().map(({ test }) => constraint("check", `check (${test})`)),
    ...(table.noOverlap ?? [])
      .flatMap((rule) => exclusion(table, own, rule) ?? [])
      .map((it) => constraint("overlap", it)),
    ...transitions,
  ];
}

export const postgresRuleDdl: RuleDdl = {
  objectsOf,
  async existing(database) {
    const here = sql`(select oid from pg_namespace where nspname = current_schema())`;
    const rows = await database.query(sql`
      select conname::text, format('alter table %s drop constraint %I', conrelid::regclass, conname)
      from pg_constraint where connamespace = ${here} and starts_with(conname, ${rulePrefix}) and conislocal
      union all
      select proname::text, format('drop function %I() cascade', proname)
      from pg_proc where pronamespace = ${here} and starts_with(proname, ${rulePrefix})`);
    return rows.map(([name, drop]) => ({ name: String(name), drop: String(drop) }));
  },
};
