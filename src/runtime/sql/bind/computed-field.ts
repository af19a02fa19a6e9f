import { type Field, isNumeric } from "../../values/field.js";
import type { Table } from "../../values/table.js";
import { DataError } from "../data-error.js";
import type { Environment } from "../functions/define.js";
import { outputOf } from "../output.js";
import type { Parser } from "../parser.js";
import { foldConstants } from "../plan/fold.js";
import { refuse } from "../query-error.js";
import {
  caseResults,
  comparison,
  constant,
  type Expression,
  itemAt,
  logic,
  recordSource,
} from "../tree.js";
import { contentsOf, mapParts, rewrite } from "../walk.js";
import { castTo } from "./coercion.js";
import { bindRecordExpression, type RecordOptions } from "./record-expression.js";
import { applyFunction } from "./scalar-calls.js";

export interface FieldOptions extends RecordOptions {
  /** The number of decimal places to round to. */
  readonly scale?: number | undefined;
  /** A division by zero fails, where a computed field would have no value. */
  readonly failsOnZero?: boolean;
}

/** Binds an expression that gives a field's value, and infers that field. */
export function bindComputedField(
  parse: Parser,
  text: string,
  options: FieldOptions,
): { field: Inferred; expression: Expression } {
  const { table, timeZone, scale } = options;
  const written = bindRecordExpression(parse, text, options);
  const value = options.failsOnZero ? written : withSafeDivisions(written);
  return withStoredForm(value, scale, table, { timeZone });
}

/** One record with a zero must not make every list that holds it fail, so it gets no value. */
function withSafeDivisions(node: Expression): Expression {
  const safe = mapParts(node, { expression: withSafeDivisions, select: (it) => it });
  if (safe.kind !== "call" || !/^(?:[/%]|mod|div)\(/.test(safe.id)) return safe;
  const [dividend, divisor] = [itemAt(safe.args, 0), itemAt(safe.args, 1)];
  if (!contentsOf(divisor).expressions.some(({ kind }) => kind === "column" || kind === "now"))
    return safe;
  const isZero = comparison(
    "=",
    divisor,
    constant(divisor.type, divisor.type === "float" ? 0 : "0"),
  );
  return {
    ...safe,
    args: [dividend, logic("case", isZero, constant(divisor.type, null), divisor)],
  };
}

type Inferred = Omit<Field, "fields" | "ref" | "computed">;

/** Infers the field, and converts the expression to the form in which such a field is stored. */
function withStoredForm(
  given: Expression,
  scale: number | undefined,
  table: Table,
  environment: Environment,
): { field: Inferred; expression: Expression } {
  if (given.type === "interval")
    refuse(
      "A field cannot hold an interval. For a number of hours, write extract(epoch from a - b) / 3600.",
    );
  let [field, expression] = [inferredField(given, table), given];
  if (scale !== undefined) {
    if (!isNumeric(field)) refuse("Only a number can be rounded. Leave out scale.");
    const operands = [castTo("numeric", given, environment), constant("integer", BigInt(scale))];
    expression = applyFunction("round", operands, environment);
    field = { ...field, type: "decimal", scale };
  } else if (field.type === "integer" && given.type === "numeric") {
    expression = castTo("bigint", given, environment);
  } else if (given.type === "time") {
    expression = castTo("text", given, environment);
  }
  try {
    return { field, expression: foldConstants(expression, environment) };
  } catch (error) {
    if (error instanceof DataError) refuse(error.message);
    throw error;
  }
}

function inferredField(node: Expression, table: Table): Inferred {
  // A filter tells the inference that an aggregate may get no rows.
  const column = rewrite(node, (it) =>
    it.kind === "aggregate" ? { ...it, filter: constant("boolean", true) } : undefined,
  );
  const from = { kind: "table", id: recordSource, table: "record" } as const;
  const query = { names: [""], select: { columns: [column], from } };
  const { field } = itemAt(outputOf(query, { record: table }), 0);
  const values = choicesOf(node);
  return values?.length ? { ...field, type: "enum", values: [...new Set(values)] } : field;
}

/** A `case` whose results are all literals is an enum, so that a caller is told its choices. */
function choicesOf(node: Expression, isResult = false): string[] | undefined {
  if (node.type !== "text") return undefined;
  if (node.kind === "constant" && isResult) return node.value === null ? [] : [String(node.value)];
  if (node.kind !== "case") return undefined;
  const results = caseResults(node.args).map((it) => choicesOf(it, true));
  return results.every((it) => it !== undefined) ? results.flat() : undefined;
}
