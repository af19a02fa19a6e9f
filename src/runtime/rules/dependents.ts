import type { Change } from "../values/change.js";
import type { AnyCondition } from "../values/condition.js";
import { dependenciesOf } from "../values/dependencies.js";
import type { Json } from "../values/json.js";
import { type Crossing, crossingFrom, parsePath } from "../values/path-parser.js";
import type { Check, Table } from "../values/table.js";
import { touches } from "./local.js";

// A check that reads other records can be broken by a write to any of them.

/** One way in which a change to a table bears on a check. */
export interface Dependent {
  readonly owner: Table;
  readonly check: Check;
  /** The table whose changes count, and its fields that the check reads. */
  readonly table: Table;
  readonly fields: readonly string[];
  /** Each pair is a path of the owner, and the changed record's field that it equals. */
  readonly link: readonly (readonly [path: string, field: string])[];
  /** Whether a record counts when it is added or removed, and not only when it changes. */
  readonly countsMembers: boolean;
  /** The changed record is the owner itself. */
  readonly isOwnRecord?: true;
}

/** Returns each step into another table that these paths take, or that what they read takes. */
function crossingsOf(start: Table, given: readonly string[]): Crossing<Table>[] {
  const [paths, steps] = [new Set(given), new Map<string, Crossing<Table>>()];
  for (const path of paths) {
    const { relations, table, column, prefix } = parsePath(start, path);
    const ending = table.relations?.[column.name] && crossingFrom(table, column.name, prefix);
    for (const input of column.field.computed?.reads ?? []) paths.add(prefix + input);
    for (const step of [...relations, ...(ending ? [ending] : [])]) {
      steps.set(step.path, step);
      for (const [input] of step.relation?.where ?? []) paths.add(`${step.path}.${input}`);
    }
  }
  return [...steps.values()];
}

export function dependentsOf(owner: Table, check: Check): Dependent[] {
  const inputs = check.reads.flatMap((path) => dependenciesOf(owner, path));
  const on = (table: Table, link: Dependent["link"], countsMembers: boolean): Dependent => {
    const fields = inputs.flatMap((it) => (it.table.name === table.name ? [it.name] : []));
    return { owner, check, table, fields, link, countsMembers };
  };
  const elsewhere = crossingsOf(owner, check.reads).flatMap((step) => {
    const { prefix, name, target, relation } = step;
    if (!relation) return [on(target, [[prefix + name, target.key.join()]], false)];
    const toParent = [[prefix + step.owner.key.join(), relation.by]] as const;
    // A record on the far side of a link does not say whose it is, so all owners are tested.
    return relation.link
      ? [on(relation.link.table(), toParent, true), on(target, [], false)]
      : [on(target, toParent, true)];
  });
  const itself = owner.key.map((name) => [name, name] as const);
  return [{ ...on(owner, itself, true), isOwnRecord: true }, ...elsewhere];
}

/** Returns conditions that select at least the owners that the changes affect, or undefined if they affect none. */
export function affectedOwners(
  { table, fields, link, countsMembers }: Dependent,
  changes: readonly Change[],
): AnyCondition[] | undefined {
  const relevant = changes.filter(({ table: changed, before, after }) => {
    if (changed.name !== table.name) return false;
    return before && after ? touches(table, { before, after }, fields) : countsMembers;
  });
  if (relevant.length === 0) return undefined;
  return link.map(([path, field]) => {
    const values = relevant.flatMap(({ before, after }) => [before?.[field], after?.[field]]);
    return [path, "in", [...new Set(values)].filter((it): it is Json => it !== undefined)];
  });
}
