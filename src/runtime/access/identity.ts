import { isObject } from "../values/json.js";
import { splitPath } from "../values/paths.js";

/** The caller's identity, as far as the server has verified it. */
export interface Identity {
  /** A token's subject, or `key:<role>`. It is absent if nobody was authenticated. */
  readonly id?: string;
  /** This is absent if the spec restricts nothing by role. */
  readonly roles?: readonly string[];
  readonly claims: Readonly<Record<string, unknown>>;
}

/**
 * Reads a claim. A dotted name is tried as a literal key first, then as a path:
 * `realm_access.roles`.
 */
export function claimAt(claims: Identity["claims"], name: string): unknown {
  if (Object.hasOwn(claims, name)) return claims[name];
  return splitPath(name).reduce<unknown>(
    (outer, part) => (isObject(outer) && Object.hasOwn(outer, part) ? outer[part] : undefined),
    claims,
  );
}

/** Reads roles from a list, or from a text that separates them by spaces. */
export function rolesIn(value: unknown): string[] {
  return (typeof value === "string" ? value.split(" ") : [value].flat()).filter(
    (it) => typeof it === "string",
  );
}

/** Restricts a tool, a resource or a prompt to some callers. */
export interface Restriction<Variant> {
  /** The caller needs one of these roles. */
  readonly roles?: readonly string[];
  /** For each role, whether it has access, or the variant that it gets. */
  readonly access?: { readonly [role: string]: Variant | boolean };
}

export function hasAnyRole(
  required: readonly string[] | undefined,
  roles: readonly string[],
): boolean {
  return required?.some((role) => roles.includes(role)) ?? true;
}

/**
 * Returns the variant of each role that has access. A role with full access gets an empty variant.
 */
export function variantsFor<Variant extends object>(
  access: NonNullable<Restriction<Variant>["access"]>,
  roles: readonly string[],
): Partial<Variant>[] {
  return Object.entries(access).flatMap(([role, variant]) =>
    variant !== false && roles.includes(role) ? [variant === true ? {} : variant] : [],
  );
}
