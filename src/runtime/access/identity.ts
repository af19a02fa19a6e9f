import { isObject } from "../values/json.js";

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
  return name
    .split(".")
    .reduce<unknown>(
      (outer, part) => (isObject(outer) && Object.hasOwn(outer, part) ? outer[part] : undefined),
      claims,
    );
}

/** What limits a tool, a resource or a prompt to some callers. */
export interface Restriction<Variant> {
  /** The caller needs one of these. */
  readonly roles?: readonly string[];
  /** In the order of its entity's `access`: whether each role has it, or how it differs for the role. */
  readonly access?: { readonly [role: string]: Variant | boolean };
}

export function hasOneOf(needed: readonly string[] | undefined, roles: readonly string[]): boolean {
  return needed?.some((role) => roles.includes(role)) ?? true;
}

/** A caller with several roles acts as the first that is named. */
export function firstNamed<Value>(
  byRole: { readonly [role: string]: Value },
  roles: readonly string[],
): Value | undefined {
  return Object.entries(byRole).find(([role]) => roles.includes(role))?.[1];
}

/** `whole` or the variant of it that the roles get. Nothing where they may not use it. */
export function permitted<Variant, Item>(
  { roles: needed, access }: Restriction<Variant>,
  roles: readonly string[],
  whole: () => Item,
  vary: (variant: Variant) => Item,
): Item | undefined {
  if (!hasOneOf(needed, roles)) return undefined;
  if (!access) return whole();
  const variant = firstNamed(access, roles);
  if (variant === true) return whole();
  return variant ? vary(variant) : undefined;
}
