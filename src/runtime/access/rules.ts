import { Memo } from "../common/memo.js";
import type { AnyCondition, Operator } from "../values/condition.js";
import { type Field, operandOf } from "../values/field.js";
import { actions, type Grant } from "../values/grant.js";
import { isValues, type Json } from "../values/json.js";
import { parsePath } from "../values/path-parser.js";
import { parseScalar } from "../values/scalars.js";
import type { Table } from "../values/table.js";
import { grantsOf } from "./grants.js";
import { claimAt, type Identity } from "./identity.js";

/** A grant, with one caller's claims filled in. */
export type Rule = Required<Grant>;

/** Returns one rule for each of the caller's roles that the table names. The rules are additive. */
export type Rules = (table: Table) => readonly Rule[];

/** The rule of an unrestricted store. */
export const allowAll: Rule = { can: actions, where: [], hide: [] };

/**
 * Callers share one cached set of rules if they have the same roles and the same values for the
 * claims that the rules read.
 */
export function createRulesResolver(tables: readonly Table[]): (caller: Identity) => Rules {
  const cache = new Memo<Rules>();
  const conditions = tables
    .flatMap(({ access = {} }) => Object.values(access))
    .flatMap(({ where = [] }) => where);
  const names = [...new Set(conditions.flatMap((it) => claimIn(it) ?? []))];
  return ({ roles = [], claims }) => {
    const usedClaims = Object.fromEntries(names.map((name) => [name, claimAt(claims, name)]));
    return cache.get(JSON.stringify([roles, usedClaims]), () =>
      rulesOf(structuredClone({ roles, claims: usedClaims })),
    );
  };
}

function claimIn([, , operand]: AnyCondition): string | undefined {
  return isValues(operand) && typeof operand["claim"] === "string" ? operand["claim"] : undefined;
}

function rulesOf({ roles = [], claims }: Identity): Rules {
  const cache = new Map<Table, readonly Rule[]>();
  return (table) => {
    const rules =
      cache.get(table) ??
      grantsOf(table, roles).map(({ can, where = [], hide = [] }) => ({
        can,
        hide,
        where: where.flatMap((it) => withClaim(it, table, claims)),
      }));
    cache.set(table, rules);
    return rules;
  };
}

/**
 * Substitutes the caller's claim into a condition. A claim that is missing, empty or of the wrong
 * type becomes an empty `in` list, which matches nothing.
 */
function withClaim(
  condition: AnyCondition,
  table: Table,
  claims: Identity["claims"],
): AnyCondition[] {
  const [[path, operator], claim] = [condition, claimIn(condition)];
  if (claim === undefined) return [condition];
  const field: Field = operandOf(parsePath(table, path).field);
  const given = [claimAt(claims, claim)].flat();
  const values = given.flatMap((it): Json[] => {
    const value = it === "" ? undefined : parseScalar(field, it);
    return value === undefined ? [] : [value];
  });
  const anyOf: Operator[] = ["eq", "in", "contains"];
  if (anyOf.includes(operator)) return [[path, "in", values]];
  return values.length === 1 && given.length === 1
    ? [[path, operator, values[0]]]
    : [[path, "in", []]];
}
