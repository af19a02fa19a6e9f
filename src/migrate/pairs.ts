import type {
  ColumnChange,
  ColumnChanges,
  SchemaChange,
  TableChange,
} from "../database/migration/changes.js";
import type { Snapshot, StoredColumn, StoredColumns } from "../database/migration/snapshot.js";
import type { Entity, SpecField, SpecFields } from "../model/model.js";
import type { Columns, Layout } from "../runtime/schema/layout.js";
import { conversionOf } from "./conversions.js";
import { type Ambiguity, matchPredecessors } from "./predecessors.js";

/** The entities and fields whose stored values may be dropped. */
export type AllowedDrops = Pick<readonly string[], "includes">;

/** A column's change, with what the spec says of it. */
export interface ColumnPair extends ColumnChange {
  readonly field: SpecField;
  /**
   * Whether it refers to a different entity than before, so that its values would point to the
   * wrong records.
   */
  readonly isRetargeted: boolean;
  readonly parts: Pairing;
}

export interface Pairing extends ColumnChanges {
  readonly pairs: readonly ColumnPair[];
  readonly ambiguities: readonly Ambiguity[];
}

export interface TablePair extends Pairing, Pick<TableChange, "old" | "next"> {
  readonly entity: Entity;
}

export interface SchemaDifference extends SchemaChange {
  readonly tables: readonly TablePair[];
  readonly ambiguities: readonly Ambiguity[];
}

interface Scope {
  /** The name by which `--allow-drop` refers to the entity or object. */
  readonly owner: string;
  readonly isInJson: boolean;
  readonly isFormat1: boolean;
  readonly allowed: AllowedDrops;
  /** Looks up the table that a reference points to. */
  readonly target: (table: string) => {
    readonly oldName: string | undefined;
    readonly key: () => ColumnPair | undefined;
  };
}

function without<T>(
  all: { readonly [name: string]: T },
  taken: Map<string, string>,
): Record<string, T> {
  const used = new Set(taken.values());
  return Object.fromEntries(Object.entries(all).filter(([name]) => !used.has(name)));
}

/**
 * If `only` is given, just that field is paired, but all fields take part in matching old names to
 * new ones.
 */
function pairColumns(
  fields: SpecFields,
  next: Columns,
  old: StoredColumns,
  scope: Scope,
  only?: string,
): Pairing {
  const successors = Object.entries(fields).flatMap(([name, field]) =>
    next[name]
      ? [
          {
            name,
            field,
            place: field.place,
            next: next[name],
            storedName: next[name].name,
            renamedFrom: field.renamedFrom,
          },
        ]
      : [],
  );
  const { taken, ambiguities } = matchPredecessors(successors, old, scope.isFormat1);
  const pairs = successors
    .filter(({ name }) => (only ?? name) === name)
    .map(({ name, field, next: column }) => {
      const oldName = taken.get(name);
      return pairOf(
        {
          name,
          field,
          next: column,
          oldName,
          old: oldName === undefined ? undefined : old[oldName],
        },
        scope,
      );
    });
  return { pairs, dropped: without(old, taken), ambiguities };
}

function pairOf(
  base: Pick<ColumnPair, "name" | "field" | "next" | "old" | "oldName">,
  scope: Scope,
): ColumnPair {
  const { name, field, next, old } = base;
  const owner = `${scope.owner}.${name}`;
  const target = old?.references && next.references && scope.target(next.references.table);
  const isRetargeted = target !== undefined && target.oldName !== old?.references?.table;
  const conversion = old && (isRetargeted ? "emptied" : conversionOf(old, next, scope.isInJson));
  const isKept = old !== undefined && conversion !== "emptied";
  // A reference follows the key that it holds.
  const renamed = field.ref
    ? (target?.key()?.renamedValues ?? [])
    : Object.entries(field.renamedValues ?? {}).filter(
        ([from, to]) => from !== to && !isRenameApplied(from, to, old),
      );
  const renamedValues = isKept ? renamed : [];

  const choices = field.ref ? undefined : field.values;
  const isChoice = (value: string) =>
    choices?.includes(value) === true || renamedValues.some(([from]) => from === value);
  const mayHaveInvalidChoices =
    isKept &&
    choices !== undefined &&
    !(old.choices?.every(isChoice) ?? (scope.isFormat1 && conversion === "same"));
  const canEmpty = !next.list && (field.optional === true || field.default !== undefined);
  const keepsParts = old?.parts && next.parts && old.list === next.list;
  return {
    ...base,
    conversion,
    isRetargeted,
    renamedValues,
    invalidChoices: mayHaveInvalidChoices
      ? canEmpty && scope.allowed.includes(owner)
        ? "emptied"
        : "refused"
      : undefined,
    parts: keepsParts
      ? pairColumns(field.fields ?? {}, next.parts, old.parts, { ...scope, owner, isInJson: true })
      : { pairs: [], dropped: {}, ambiguities: [] },
  };
}

/**
 * A rename has been applied if the snapshot records it, or if an earlier rename removed its old
 * value.
 */
function isRenameApplied(
  from: string,
  to: string,
  { renamedValues = {}, choices }: Partial<StoredColumn> = {},
): boolean {
  return (
    Object.hasOwn(renamedValues, from) &&
    (renamedValues[from] === to || choices?.includes(from) === false)
  );
}

/**
 * Compares a snapshot with the spec. `allowed` names the enums whose values are cleared if they are
 * no longer choices.
 */
export function differenceFrom(
  old: Snapshot["tables"],
  layouts: ReadonlyMap<Entity, Layout>,
  allowed: AllowedDrops = [],
): SchemaDifference {
  const isFormat1 = Object.values(old).some((it) => it.isFormat1);
  const entities = [...layouts.keys()];
  const { taken, ambiguities } = matchPredecessors(
    entities.map(({ name, place, table, renamedFrom }) => ({
      name,
      place,
      storedName: table.name,
      renamedFrom,
    })),
    old,
    isFormat1,
  );
  const oldOf = ({ name }: Entity) => (taken.has(name) ? old[taken.get(name) ?? ""] : undefined);
  const pairingOf = (entity: Entity, only?: string): Pairing =>
    pairColumns(
      entity.table.fields,
      layouts.get(entity)?.columns ?? {},
      oldOf(entity)?.columns ?? {},
      { owner: entity.name, isInJson: false, isFormat1, allowed, target },
      only,
    );
  const target: Scope["target"] = (name) => {
    const entity = entities.find(({ table }) => table.name === name);
    return {
      oldName: entity && oldOf(entity)?.name,
      key: () => entity && pairingOf(entity, entity.table.key.join()).pairs[0],
    };
  };
  const tables = [...layouts].map(([entity, next]) => ({
    entity,
    next,
    old: oldOf(entity),
    ...pairingOf(entity),
  }));
  return { tables, dropped: without(old, taken), ambiguities };
}

/** Returns the pairs of a table or an object, and of all its parts. */
export function allPairs({ pairs }: Pairing): ColumnPair[] {
  return pairs.flatMap((pair) => [pair, ...allPairs(pair.parts)]);
}
