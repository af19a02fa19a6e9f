import { code, suggest } from "../diagnostics/diagnostic.js";
import { mapFields } from "../runtime/values/field.js";
import { actions, type Grant } from "../runtime/values/grant.js";
import { isValues, type Json } from "../runtime/values/json.js";
import type { Spec } from "../spec/load.js";
import type { Place } from "../spec/place.js";
import type { Problems } from "../spec/problems.js";
import type { EntitySpec } from "../spec/schema.js";
import type { Entity, Server } from "./model.js";
import { isValidName } from "./names.js";
import { allowRelations, rejectNested, type FieldCheck, resolvePaths } from "./paths.js";
import { resolveWhere } from "./tools/conditions.js";

export function resolveAccess(
  { table, place }: Entity,
  access: NonNullable<EntitySpec["access"]>,
  problems: Problems,
): Record<string, Grant> {
  const rejectKey: FieldCheck = (_, name) =>
    table.key.includes(name)
      ? "is part of the key, which every caller who sees a record needs"
      : undefined;
  return mapFields(access, (spec, role): Grant | undefined => {
    const here = place.at("access", role);
    if (!isValidName("role", role, here.key, problems)) return undefined;
    if (spec === "all") return { can: actions };
    const can = actions.filter((it) => (spec.can ?? ["read"]).includes(it));
    if (!can.includes("read") && can.join() !== "create")
      problems.report(
        "invalid-value",
        here.at("can"),
        "an update or a delete shows the record, so the role must be able to read it",
        "add `read`",
      );
    const where = resolveWhere(table, spec.where ?? {}, here.at("where"), problems, true);
    const hide = resolvePaths(
      table,
      spec.hide ?? [],
      here.at("hide"),
      problems,
      allowRelations,
      rejectNested,
      rejectKey,
    );
    return { can, ...(where.length > 0 && { where }), ...(hide.length > 0 && { hide }) };
  });
}

/**
 * Returns every role that the spec restricts something to, and reports anything left open by
 * mistake.
 */
export function resolveRoles(spec: Spec, problems: Problems): string[] {
  const granted = spec.entities.flatMap(({ value, place }) =>
    Object.keys(value.access ?? {}).map((role): [string, Place] => [
      role,
      place.at("access", role).key,
    ]),
  );
  const listed = [...spec.tools, ...spec.resources, ...spec.prompts].flatMap(({ value, place }) =>
    (value.roles ?? []).map((role, at): [string, Place] => [role, place.at("roles", at)]),
  );
  if (spec.entities.some(({ value }) => value.access)) reportUnrestricted(spec, problems);
  for (const [role, place] of listed) isValidName("role", role, place, problems);
  const named = [...new Set([...granted, ...listed].map(([role]) => role))];
  const { keys = {}, jwt } = spec.top.auth ?? {};
  // With only keys, every role is known, so a misspelled one can be detected.
  for (const [role, place] of spec.top.auth && !jwt ? listed : []) {
    const known = [...Object.keys(keys), ...granted.map(([it]) => it)];
    if (!known.includes(role))
      problems.report(
        "unknown-name",
        place,
        `unknown role ${code(role)}`,
        suggest(role, [...new Set(known)]),
      );
  }
  return named.length === 0 ? [] : [...new Set([...named, ...Object.keys(keys)])];
}

/** Once one entity has access rules, so must all others, and tools that bypass them need `roles`. */
function reportUnrestricted({ entities, tools }: Spec, problems: Problems): void {
  for (const { name, value, place } of entities) {
    // An invalid `access` has a place but no value, and has already been reported.
    if (!place.has("access") || (value.access && Object.keys(value.access).length === 0))
      problems.report(
        "missing-key",
        place.key,
        `${code(name)} names no role under \`access\`, and another entity does`,
        "say who may use it, like `access: { admin: all }`",
      );
  }
  for (const { name, value, place } of tools) {
    if ((value.sql ?? value.http ?? value.custom) !== undefined && !value.roles)
      problems.report(
        "missing-key",
        place.key,
        `${code(name)} has no \`roles\`, and the entities' access rules do not cover all that it can do`,
        "name the roles that may use it",
      );
  }
}

export function claimNameOf(operand: Json | undefined): string | undefined {
  return isValues(operand) && typeof operand["claim"] === "string" ? operand["claim"] : undefined;
}

/** Returns the claims that decide which records a caller sees. */
export function claimsOf({ entities }: Server): string[] {
  const conditions = entities.flatMap(({ table }) =>
    Object.values(table.access ?? {}).flatMap(({ where = [] }) => where),
  );
  return [...new Set(conditions.flatMap(([, , operand]) => claimNameOf(operand) ?? []))];
}
