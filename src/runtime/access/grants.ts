import { dependenciesOf } from "../values/dependencies.js";
import type { Action, Grant } from "../values/grant.js";
import type { Table } from "../values/table.js";

// These functions combine the grants of a caller's roles. The store and the tool list both use
// them.

export function grantsOf({ access = {} }: Table, roles: readonly string[]): Grant[] {
  return Object.entries(access).flatMap(([role, grant]) => (roles.includes(role) ? [grant] : []));
}

export function grantsAllowing<G extends Grant>(grants: readonly G[], action: Action): G[] {
  return grants.filter(({ can }) => can.includes(action));
}

export function seesAllRows(grants: readonly Grant[]): boolean {
  return grants.some(({ where = [] }) => where.length === 0);
}

export function grantsShowing<G extends Grant>(grants: readonly G[], name: string): G[] {
  return grants.filter(({ hide }) => !hide?.includes(name));
}

/** Whether a field is shown in at least some rows. */
export function showsField(grants: readonly Grant[], name: string): boolean {
  return grants.some(({ hide }) => !hide?.includes(name));
}

/** Whether a field is shown in every row that any of the grants covers. */
export function alwaysShowsField(grants: readonly Grant[], name: string): boolean {
  const found = grantsShowing(grants, name);
  return found.length === grants.length || seesAllRows(found);
}

/** Returns the grants whose rows show a field, or an empty list if all rows show it. */
export function grantsShowingPartly<G extends Grant>(grants: readonly G[], name: string): G[] {
  return alwaysShowsField(grants, name) ? [] : grantsShowing(grants, name);
}

export function hiddenByAll(grants: readonly Grant[]): string[] {
  return grants[0]?.hide?.filter((name) => !showsField(grants, name)) ?? [];
}

/**
 * Whether all that a path reads is shown in at least some rows. The `own` grants apply to the record
 * that it starts from, and any other record must be readable.
 */
export function showsPath(
  start: Table,
  path: string,
  own: readonly Grant[],
  grantsOn: (table: Table) => readonly Grant[],
): boolean {
  return dependenciesOf(start, path).every(({ table, name, isOwn }) =>
    showsField(isOwn ? own : grantsAllowing(grantsOn(table), "read"), name),
  );
}
