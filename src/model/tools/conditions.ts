import { code, suggest } from "../../diagnostics/diagnostic.js";
import { type Operator, operators } from "../../runtime/values/condition.js";
import {
  type Field,
  isComparable,
  isOrdered,
  isText,
  operandOf,
} from "../../runtime/values/field.js";
import type { Place } from "../../spec/place.js";
import type { Problems } from "../../spec/problems.js";
import type { EntityTable } from "../model.js";
import { allowRelations, type FieldCheck, resolvePath } from "../paths.js";
import { readCheckedValue } from "../values.js";
import type { FixedCondition } from "./tool.js";

const maxChoices = 100;

/** On a list, `contains` compares whole items. */
function matchesSubstring({ list }: Field, operator: Operator): boolean {
  return operator === "prefix" || (operator === "contains" && !list);
}

export function rejectUnfitFor(operator: Operator): FieldCheck {
  return (field, path) => {
    if (field.isRelation)
      return operator === "missing"
        ? undefined
        : `is a relation; name a field of its records, like ${code(`${path}.id`)}, or use \`missing\``;
    if (operator === "missing")
      return field.optional ? undefined : "is never missing, because it is not optional";
    if (!isComparable(field)) {
      return field.fields
        ? "is an object; name one of its parts"
        : `is ${field.type}, which cannot be compared`;
    }
    if (matchesSubstring(field, operator))
      return isText(field) ? undefined : `is not a string, so ${code(operator)} does not apply`;
    return !/^[lg]te?$/.test(operator) || isOrdered(field)
      ? undefined
      : `has no order, so ${code(operator)} does not apply`;
  };
}

/** Returns the type of the operand that a field is compared with. */
export function operandFor(
  field: Field,
  operator: Operator,
): Omit<Field, "fields" | "ref" | "computed"> {
  if (operator === "missing") return { type: "boolean" };
  if (matchesSubstring(field, operator)) return { type: "string" };
  return operator === "in"
    ? {
        ...operandOf(field),
        list: true,
        minItems: 1,
        ...(!field.values && { maxItems: maxChoices }),
      }
    : operandOf(field);
}

/**
 * Resolves conditions such as `{ status: open }` or `{ age: { gte: 18 } }`. A list matches any of
 * its items, and `null` means missing.
 */
export function resolveWhere(
  table: EntityTable,
  where: object,
  place: Place,
  problems: Problems,
  takesClaims = false,
): FixedCondition[] {
  return Object.keys(where).flatMap((path) => {
    const here = place.at(path);
    return comparisonsAt(here, problems).flatMap(([operator, operand]): FixedCondition[] => {
      const field = resolvePath(
        table,
        path,
        here.key,
        problems,
        allowRelations,
        rejectUnfitFor(operator),
      );
      if (!field) return [];
      if (operand?.has("claim")) {
        const claim = operand.at("claim");
        const error = takesClaims
          ? claimError(operand, operator, field)
          : "only a role's `where`, under `access`, and a tool's `set` can read a claim";
        return error === undefined
          ? [[path, operator, { claim: claim.text }]]
          : (problems.report("invalid-value", claim.key, error) ?? []);
      }
      const value = operand
        ? readCheckedValue(operandFor(field, operator), operand, path, problems)
        : true;
      return value === undefined ? [] : [[path, operator, value]];
    });
  });
}

function claimError(operand: Place, operator: Operator, field: Field): string | undefined {
  const { node } = operand;
  if (node.kind !== "mapping" || node.entries.length !== 1 || operand.at("claim").text === "")
    return "a claim is written `{ claim: name }`";
  return operator === "missing" || matchesSubstring(field, operator)
    ? `${code(operator)} cannot take a claim`
    : undefined;
}

function comparisonsAt(place: Place, problems: Problems): [Operator, Place?][] {
  const { node } = place;
  if (node.kind === "null") return [["missing"]];
  if (node.kind !== "mapping") return [[node.kind === "list" ? "in" : "eq", place]];
  if (place.has("claim")) return [["eq", place]];
  if (node.entries.length === 0)
    problems.report(
      "invalid-value",
      place,
      "the condition is empty",
      "write a value, or an operator such as { gte: 18 }",
    );
  return node.entries.flatMap(({ key: { text } }): [Operator, Place][] => {
    const operator = operators.find((it) => it === text);
    if (operator) return [[operator, place.at(text)]];
    problems.report(
      "unknown-key",
      place.at(text).key,
      `unknown operator ${code(text)}`,
      suggest(text, operators),
    );
    return [];
  });
}
