import { isObject } from "../values/json.js";
import { splitPath } from "../values/paths.js";

/** Who a caller is, as far as the server has made sure. */
export interface Identity {
  /** A token's subject, or `key:<role>`. Absent where nobody was authenticated. */
  readonly id?: string;
  /** Absent where the spec restricts nothing by role. */
  readonly roles?: readonly string[];
  readonly claims: Readonly<Record<string, unknown>>;
}

/** A name with dots is a claim of its own, or else a way into one: `realm_access.roles`. */
export function claimAt(claims: Identity["claims"], name: string): unknown {
  if (Object.hasOwn(claims, name)) return claims[name];
  return splitPath(name).reduce<unknown>(
    (outer, part) => (isObject(outer) && Object.hasOwn(outer, part) ? outer[part] : undefined),
    claims,
  );
}

/** What limits a tool, a resource or a prompt to some callers. */
export interface Restriction<Variant> {
  /** The caller needs one of these. */
  readonly roles?: readonly string[];
  /** Whether each role has it, or how it differs for the role. */
  readonly access?: { readonly [role: string]: Variant | boolean };
}

export function hasAnyRole(
  required: readonly string[] | undefined,
  roles: readonly string[],
): boolean {
  return required?.some((role) => roles.includes(role)) ?? true;
}

/** How each of the roles that has it gets it. One that gets the whole has no differences. */
export function variantsFor<Variant extends object>(
  access: NonNullable<Restriction<Variant>["access"]>,
  roles: readonly string[],
): Partial<Variant>[] {
  return Object.entries(access).flatMap(([role, variant]) =>
    variant !== false && roles.includes(role) ? [variant === true ? {} : variant] : [],
  );
}
