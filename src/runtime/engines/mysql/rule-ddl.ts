import { sql } from "kysely";
import { commonCalls, type ConstraintSyntax } from "../../rules/constraint-sql.js";
import { identifier, textLiteral } from "../../schema/layout.js";
import { type RuleDdl, ruleObject, rulePrefix, RuleSql } from "../../schema/rule-objects.js";
import { isComparable } from "../../values/field.js";
import { textOf } from "../../values/json.js";
import { literal } from "./compiler.js";

// Only checks are held by the database. Creating a trigger needs the privilege SUPER wherever there
// is a binary log, so overlaps and transitions stay with the store.

const syntax: ConstraintSyntax = {
  // A check may not read a column that the database itself fills or changes.
  column: (name, field) =>
    !field.list && isComparable(field) && !field.ref && field.auto !== "increment"
      ? identifier(name)
      : undefined,
  constant(type, value) {
    if (typeof value !== "string") return `(${literal(value)})`;
    if (type === "integer" || type === "bigint" || type === "numeric") return `(${value})`;
    // MySQL prints a check and parses it again, and then misreads these.
    if (type === "interval" || type === "time" || /[\\']/.test(value)) return undefined;
    return textLiteral(type === "timestamptz" ? value.replace("Z", "") : value);
  },
  stored: (_, value) => textLiteral(textOf(value)),
  calls: {
    ...commonCalls,
    ...Object.fromEntries(["+", "-"].map((it) => [`${it}(numeric,numeric)`, `($1 ${it} $2)`])),
    "abs(numeric)": "abs($1)",
    "integer::numeric": "$1",
    "bigint::numeric": "$1",
    "length(text)": "char_length($1)",
    "char_length(text)": "char_length($1)",
    "-(date,date)": "datediff($1, $2)",
    "+(date,integer)": "($1 + interval $2 day)",
    "-(date,integer)": "($1 - interval $2 day)",
  },
};

export const mysqlRuleDdl: RuleDdl = {
  objectsOf: (table) =>
    new RuleSql(table, syntax).checks().map(({ test }) =>
      ruleObject(
        table,
        "check",
        // MySQL takes only a comparison for a check, and not a column that is a boolean.
        (name) =>
          `alter table ${identifier(table.name)} add constraint ${identifier(name)} check ((${test}) <> 0)`,
      ),
    ),
  async existing(database) {
    const rows = await database.query(sql`
      select constraint_name, table_name from information_schema.table_constraints
      where constraint_schema = database() and locate(${rulePrefix}, constraint_name) = 1`);
    return rows.map(([name, table]) => ({
      name: String(name),
      drop: `alter table ${identifier(String(table))} drop constraint ${identifier(String(name))}`,
    }));
  },
};
