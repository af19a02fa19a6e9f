import { code } from "../../diagnostics/diagnostic.js";
import { storedType } from "../../runtime/schema/layout.js";
import { dependenciesOf } from "../../runtime/values/dependencies.js";
import {
  type Computation,
  type Field,
  isInteger,
  isNumeric,
  isStoredAsText,
} from "../../runtime/values/field.js";
import type { Place } from "../../spec/place.js";
import { resolveExpression } from "../expressions.js";
import { isComparableScalar } from "../field-rules.js";
import type { SpecField } from "../model.js";
import { reportUnused, resolveInputs } from "./inputs.js";
import {
  type Argument,
  argumentsOf,
  type Assignment,
  type EntityResolveContext,
  fieldsOf,
} from "./tool.js";

/** Resolves a write's `input`: the arguments that only its expressions read. */
export function resolveExpressionInputs({
  common,
  spec,
  problems,
}: Pick<EntityResolveContext, "common" | "spec" | "problems">): Argument[] {
  const inputs = argumentsOf(resolveInputs(spec, common.place, problems));
  for (const { field } of inputs) {
    if (field.claim !== undefined)
      problems.report(
        "invalid-field",
        field.place.at("claim").key,
        "an expression cannot read a claim",
        "store it with `set: { field: { claim: name } }`",
      );
    if (!isComparableScalar(field))
      problems.report("invalid-field", field.place.key, "an expression takes only single values");
  }
  return inputs;
}

export function reportUnusedInputs(
  { inputs, problems }: EntityResolveContext,
  set: readonly Assignment[],
): void {
  const texts = set.flatMap((it) => ("expression" in it ? [it.expression.text] : []));
  reportUnused(fieldsOf(inputs), texts.join("\n"), problems);
}

function canHold(target: Field, result: Field): boolean {
  if (isNumeric(target)) return isInteger(target) ? isInteger(result) : isNumeric(result);
  if (isStoredAsText(target)) return isStoredAsText(result);
  return storedType(target) === storedType(result);
}

/** Resolves the `{ expression }` that a tool's `set` gives a field. */
export function resolveAssignedExpression(
  name: string,
  field: SpecField,
  place: Place,
  context: EntityResolveContext,
): Computation | undefined {
  const { common, inputs, problems } = context;
  if (place.node.kind === "mapping" || place.node.kind === "list" || place.text.trim() === "")
    return problems.report("invalid-value", place, "write it as `{ expression: stock - :amount }`");
  if (!isComparableScalar(field))
    return problems.report(
      "unusable-field",
      place,
      `an expression cannot give ${code(name)} its value`,
    );
  const bound = resolveExpression(place, common.entity.table, context, {
    inputs: fieldsOf(inputs),
    // As in SQL, a decimal is rounded to the places that its column has.
    scale: field.scale,
    failsOnZero: true,
  });
  const secret = bound?.computation.reads.find((path) =>
    dependenciesOf(common.entity.table, path).some((it) => it.table.fields[it.name]?.hidden),
  );
  if (secret !== undefined && !field.hidden)
    return problems.report(
      "unusable-field",
      place,
      `${code(secret)} is hidden, and callers could tell its value from ${code(name)}`,
      `hide ${code(name)} too, or hide ${code(secret)} only from some roles`,
    );
  if (!bound || canHold(field, bound.field)) return bound?.computation;
  return problems.report(
    "invalid-sql",
    place,
    `${code(name)} is of the type ${field.type}, and this is of the type ${bound.field.type}`,
    isInteger(field) && isNumeric(bound.field) ? "write `round(…)::integer`" : "add a cast",
  );
}
