import type { Entity, SpecField, SpecFields } from "../model/model.js";
import type { Column, Columns, Layout } from "../runtime/schema/layout.js";
import type { Snapshot } from "./snapshot.js";

/** A field as it will be stored, and as it was. */
export interface ColumnPair {
  readonly name: string;
  readonly field: SpecField;
  readonly next: Column;
  readonly old: Column | undefined;
  readonly oldName: string | undefined;
  readonly parts: Pairing;
}

export interface Pairing {
  readonly pairs: readonly ColumnPair[];
  /** By field, the columns that nothing takes the place of. */
  readonly dropped: Columns;
}

export interface TablePair extends Pairing {
  readonly entity: Entity;
  readonly next: Layout;
  readonly old: Layout | undefined;
}

export type KeptTable = TablePair & { readonly old: Layout };

export interface Difference {
  readonly tables: readonly TablePair[];
  readonly dropped: Snapshot["tables"];
}

interface Heir {
  readonly name: string;
  readonly stored: string;
  readonly renamedFrom: string | undefined;
}

/** What each used to be called. Its own name counts first, then `renamedFrom`, then its stored name. */
function predecessors(
  heirs: readonly Heir[],
  old: { readonly [name: string]: { readonly name: string } },
): Map<string, string> {
  const found = new Map<string, string>();
  const free = new Set(Object.keys(old));
  const guesses = [
    (it: Heir) => it.name,
    (it: Heir) => it.renamedFrom,
    (it: Heir) => [...free].find((name) => old[name]?.name === it.stored),
  ];
  for (const guess of guesses) {
    for (const heir of heirs.filter(({ name }) => !found.has(name))) {
      const name = guess(heir);
      if (name !== undefined && free.delete(name)) found.set(heir.name, name);
    }
  }
  return found;
}

function without<T>(
  all: { readonly [name: string]: T },
  taken: Map<string, string>,
): Record<string, T> {
  const used = new Set(taken.values());
  return Object.fromEntries(Object.entries(all).filter(([name]) => !used.has(name)));
}

function pairColumns(fields: SpecFields, next: Columns, old: Columns): Pairing {
  const heirs = Object.entries(fields).flatMap(([name, field]) =>
    next[name]
      ? [{ name, field, next: next[name], stored: next[name].name, renamedFrom: field.renamedFrom }]
      : [],
  );
  const taken = predecessors(heirs, old);
  const pairs = heirs.map(({ name, field, next: column }): ColumnPair => {
    const oldName = taken.get(name);
    const before = oldName === undefined ? undefined : old[oldName];
    const keepsParts = before?.parts && column.parts && before.list === column.list;
    return {
      name,
      field,
      next: column,
      old: before,
      oldName,
      parts: keepsParts
        ? pairColumns(field.fields ?? {}, column.parts, before.parts)
        : { pairs: [], dropped: {} },
    };
  });
  return { pairs, dropped: without(old, taken) };
}

export function differenceFrom(
  old: Snapshot["tables"],
  layouts: ReadonlyMap<Entity, Layout>,
): Difference {
  const taken = predecessors(
    [...layouts.keys()].map(({ name, table, renamedFrom }) => ({
      name,
      stored: table.name,
      renamedFrom,
    })),
    old,
  );
  const tables = [...layouts].map(([entity, next]) => {
    const before = taken.has(entity.name) ? old[taken.get(entity.name) ?? ""] : undefined;
    return {
      entity,
      next,
      old: before,
      ...pairColumns(entity.table.fields, next.columns, before?.columns ?? {}),
    };
  });
  return { tables, dropped: without(old, taken) };
}

export function keptTables({ tables }: Difference): KeptTable[] {
  return tables.flatMap((table) => (table.old ? [{ ...table, old: table.old }] : []));
}

/** Whether the key is made of other fields than before. */
export function hasNewKey({ old, next, pairs }: KeptTable): boolean {
  return (
    next.key.map((name) => pairs.find((it) => it.name === name)?.oldName).join() !== old.key.join()
  );
}
