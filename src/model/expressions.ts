import { bindComputedField, type FieldOptions } from "../runtime/sql/bind/computed-field.js";
import type { Parser } from "../runtime/sql/parser.js";
import type { Computation, Field } from "../runtime/values/field.js";
import type { Place } from "../spec/place.js";
import type { Problems } from "../spec/problems.js";
import { computationOf } from "./computed.js";
import { withResolvedPaths } from "./members.js";
import type { EntityTable } from "./model.js";
import { bindReporting } from "./sql-errors.js";

export interface ExpressionContext {
  readonly timeZone: string;
  readonly parse: Parser | undefined;
  readonly problems: Problems;
}

/** Binds the expression of a check or an assignment, once all computed fields and relations are known. */
export function resolveExpression(
  place: Place,
  table: EntityTable,
  context: ExpressionContext,
  options: Omit<FieldOptions, "table" | "timeZone" | "pathOf"> = {},
): { field: Field; computation: Computation } | undefined {
  const { timeZone, parse, problems } = context;
  if (!parse) throw new Error("The parser must be loaded before an expression is resolved");
  const bound = withResolvedPaths(table, context, (pathOf) =>
    bindReporting(place, problems, () =>
      bindComputedField(parse, place.text, { ...options, table, timeZone, pathOf }),
    ),
  );
  return bound && { field: bound.field, computation: computationOf(place, bound.expression) };
}
