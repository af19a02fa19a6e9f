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
    const needsText = operator === "prefix" || (operator === "contains" && !field.list);
    if (needsText)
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
  if (operator === "prefix" || (operator === "contains" && !field.list)) return { type: "string" };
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
      if (operand?.node.kind === "mapping" && operand.at("claim") !== operand) {
        const claim = operand.at("claim");
        const isWellFormed = operand.node.entries.length === 1 && claim.text !== "";
        const error = !takesClaims
          ? "only a role's `where`, under `access`, and a tool's `set` can read a claim"
          : !isWellFormed
            ? "a claim is written `{ claim: name }`"
            : ["missing", "prefix"].includes(operator) || (operator === "contains" && !field.list)
              ? `${code(operator)} cannot take a claim`
              : undefined;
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

function comparisonsAt(place: Place, problems: Problems): [Operator, Place?][] {
  const { node } = place;
  if (node.kind === "null") return [["missing"]];
  if (node.kind !== "mapping") return [[node.kind === "list" ? "in" : "eq", place]];
  if (place.at("claim") !== place) return [["eq", place]];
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
