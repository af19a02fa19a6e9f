import { sql } from "kysely";
import { toColumn } from "../../query/codec.js";
import { commonCalls, type ConstraintSyntax } from "../../rules/constraint-sql.js";
import { identifier, storedType, textLiteral } from "../../schema/layout.js";
import { type RuleDdl, ruleObject, rulePrefix, RuleSql } from "../../schema/rule-objects.js";
import { isComparable } from "../../values/field.js";
import { columnOf, fieldsOfOverlap, overlapText, type Table } from "../../values/table.js";
import { sqliteTypes } from "./ddl.js";

// A check constraint could only be added by rebuilding the table, so each rule is a trigger.

const literal = (value: unknown) =>
  typeof value === "string" ? textLiteral(value) : String(value);

/** A decimal is stored as text, which only the server's functions compare as a number. */
const syntaxFor = (row: string): ConstraintSyntax => ({
  column: (name, field) =>
    !field.list && isComparable(field) && sqliteTypes[storedType(field)].needs !== "decimal key"
      ? `${row}.${identifier(name)}`
      : undefined,
  constant(type, value) {
    if (type === "numeric" || type === "interval") return undefined;
    return type === "integer" || type === "bigint" ? `(${String(value)})` : literal(value);
  },
  stored: (field, value) => literal(toColumn(field, value)),
  calls: {
    ...commonCalls,
    "integer::float": "cast($1 as real)",
    "-(date,date)": "cast(julianday($1) - julianday($2) as integer)",
    "+(date,integer)": "date($1, $2 || ' days')",
    "-(date,integer)": "date($1, (- $2) || ' days')",
  },
});

function objectsOf(table: Table) {
  const sqlFor = (row: string) => new RuleSql(table, syntaxFor(row));
  const [next, old, other] = [sqlFor("new"), sqlFor("old"), sqlFor("other")];
  const trigger = (kind: string, event: string, isBroken: string, message: string) =>
    ruleObject(
      table,
      kind,
      (name) =>
        `create trigger ${identifier(name)} after ${event} on ${identifier(table.name)} when ${isBroken} begin select raise(abort, ${textLiteral(message)}); end`,
    );
  const updateOf = (names: readonly string[]) =>
    `update of ${names.map((it) => identifier(columnOf(table, it))).join(", ")}`;

  const checks = next
    .checks()
    .flatMap(({ text, test }) =>
      ["insert", "update"].map((event) =>
        trigger("check", event, `not (${test})`, `this must hold: ${text}`),
      ),
    );
  const overlaps = (table.noOverlap ?? []).flatMap((rule) => {
    const [own, otherTakesUpSpan] = [next.takesUpSpan(rule), other.takesUpSpan(rule)];
    if (own === undefined || otherTakesUpSpan === undefined) return [];
    const endsAfter = (ending: RuleSql, starting: RuleSql) => {
      const test = `${ending.column(rule.to)} > ${starting.column(rule.from)}`;
      const isOpen = table.fields[rule.to]?.optional;
      return isOpen ? `(${test} or ${ending.column(rule.to)} is null)` : test;
    };
    const tests = [
      ...rule.per.map((name) => `${other.column(name)} = ${next.column(name)}`),
      endsAfter(other, next),
      endsAfter(next, other),
      otherTakesUpSpan,
      "other._rowid_ <> new._rowid_",
    ];
    const isTaken = `${own} and exists (select 1 from ${identifier(table.name)} as other where ${tests.join(" and ")})`;
    const watched = [...fieldsOfOverlap(rule), ...(table.softDelete ? [table.softDelete] : [])];
    return ["insert", updateOf(watched)].map((event) =>
      trigger("overlap", event, isTaken, `there must be ${overlapText(rule)}`),
    );
  });
  const transitions = Object.entries(table.fields)
    .filter(([, field]) => field.transitions)
    .map(([name, field]) =>
      trigger(
        "transition",
        updateOf([name]),
        next.refusesTransition(name, field, old),
        `${name} cannot make this change`,
      ),
    );
  return [...checks, ...overlaps, ...transitions];
}

export const sqliteRuleDdl: RuleDdl = {
  objectsOf,
  async existing(database) {
    const rows = await database.query(
      sql`select name from sqlite_schema where type = 'trigger' and name glob ${`${rulePrefix}*`}`,
    );
    return rows.map(([it]) => ({
      name: String(it),
      drop: `drop trigger ${identifier(String(it))}`,
    }));
  },
};
