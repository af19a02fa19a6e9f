import type { Expression } from "../sql/tree.js";
import type { SqlType } from "../sql/types.js";
import type { AnyCondition } from "../values/condition.js";
import type { Computation, Field } from "../values/field.js";
import type { Json } from "../values/json.js";
import { memberOf } from "../values/path-parser.js";
import { columnOf, type Table } from "../values/table.js";

// Writes a rule in SQL that other programs' sessions can run too, so with none of the server's own
// functions. What an engine could get wrong is not written at all, and stays with the store.

/** How one engine writes the parts of a constraint. Undefined means that it cannot. */
export interface ConstraintSyntax {
  column(name: string, field: Field): string | undefined;
  constant(type: SqlType, value: string | number | boolean): string | undefined;
  /** A value as it is stored in this field. */
  stored(field: Field, value: Json): string;
  /** Templates by function id, with `$1` and `$2`. */
  readonly calls: { readonly [id: string]: string };
}

/** These give the same result on every engine. */
export const commonCalls: ConstraintSyntax["calls"] = {
  ...Object.fromEntries(
    ["integer", "bigint", "float"].flatMap((type) => [
      ...["+", "-", "*"].map((sign) => [`${sign}(${type},${type})`, `($1 ${sign} $2)`]),
      [`-(${type})`, "(- $1)"],
      [`abs(${type})`, "abs($1)"],
    ]),
  ),
  "integer::bigint": "$1",
  "length(text)": "length($1)",
  "char_length(text)": "length($1)",
};

function columnSql(table: Table, name: string, syntax: ConstraintSyntax): string | undefined {
  const computed = memberOf(table.computed, name)?.computed;
  if (computed) return expressionSql(table, computed, syntax);
  const field = memberOf(table.fields, name);
  return field && syntax.column(columnOf(table, name), field);
}

export function expressionSql(
  table: Table,
  { expression }: Computation,
  syntax: ConstraintSyntax,
): string | undefined {
  function print(node: Expression): string | undefined {
    if (node.kind === "column") return columnSql(table, String(node.name), syntax);
    if (node.kind === "constant")
      return node.value === null ? "null" : syntax.constant(node.type, node.value);
    const printed = "args" in node ? node.args.map(print) : [undefined];
    const args = printed.filter((it) => it !== undefined);
    if (args.length < printed.length) return undefined;
    const [first, ...rest] = args;
    switch (node.kind) {
      case "call":
        return memberOf(syntax.calls, node.id)?.replace(/\$(\d)/g, (_, at) => args[at - 1] ?? "");
      case "compare":
        return `(${args.join(` ${node.sign} `)})`;
      case "and":
      case "or":
        return `(${args.join(` ${node.kind} `)})`;
      case "not":
        return `(not ${first})`;
      case "is null":
        return `(${first} is null)`;
      case "in":
        return `(${first} in (${rest.join(", ")}))`;
      case "coalesce":
        return `coalesce(${args.join(", ")})`;
      case "case": {
        const word = (at: number) => (at === args.length - 1 ? "else" : at % 2 ? "then" : "when");
        return `(case ${args.map((it, at) => `${word(at)} ${it}`).join(" ")} end)`;
      }
      default:
        return undefined;
    }
  }
  return print(JSON.parse(expression));
}

const signs = { eq: "=", lt: "<", lte: "<=", gt: ">", gte: ">=" };

export function conditionSql(
  table: Table,
  [name, operator, value = null]: AnyCondition,
  syntax: ConstraintSyntax,
): string | undefined {
  const field = memberOf(table.fields, name);
  const column = field && columnSql(table, name, syntax);
  if (!field || column === undefined) return undefined;
  if (operator === "missing") return `${column} is ${value ? "" : "not "}null`;
  const operands = [value].flat().map((it) => syntax.stored(field, it));
  if (operator === "in") return `${column} in (${operands.join(", ")})`;
  if (operator === "ne") return `(${column} is null or ${column} <> ${operands.join()})`;
  const sign = memberOf(signs, operator);
  return sign && `${column} ${sign} ${operands.join()}`;
}
