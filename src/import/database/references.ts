import type { Catalog, Column, ForeignKey, Table } from "../../database/catalog/catalog.js";
import { holdsBlanks } from "../../database/catalog/values.js";
import { code } from "../../diagnostics/diagnostic.js";
import { isComparableScalar } from "../../model/field-rules.js";
import { isBinary, type OnDelete } from "../../runtime/values/field.js";
import { mismatchOf } from "./mismatch.js";
import { isSecretColumn, type Model } from "./models.js";

/** A table with the names, key and links that its entity will have. */
export interface MappedTable {
  readonly table: Table;
  readonly model?: Model | undefined;
  readonly name: string;
  readonly plural: string;
  readonly key: readonly Column[];
  readonly links: Map<Column, Link>;
  /** The names of the columns that refer to another table's secret, and so hold it. */
  readonly secrets: Set<string>;
}

export interface Link {
  readonly target: MappedTable;
  readonly onDelete: OnDelete;
  readonly isOptional: boolean;
}

/** Fills each table's `links` with the foreign keys that a `ref` can express. */
export function linkTables(
  all: readonly MappedTable[],
  catalog: Catalog,
  omissions: string[],
): void {
  const byName = new Map(all.map((it) => [catalog.fold(it.table.name), it]));
  const targetOf = ({ schema, table }: ForeignKey) =>
    schema === undefined ? byName.get(catalog.fold(table)) : undefined;
  // A key that is a reference inherits its target's type and passes it on, so targets are linked
  // first.
  const references = all.flatMap((from) =>
    from.table.foreignKeys.map((it) => ({
      from,
      it,
      rank: isOfKey(from, it) ? keyDepth(from, targetOf) : all.length + 1,
    })),
  );
  for (const { from, it } of references.sort((a, b) => a.rank - b.rank)) {
    const target = targetOf(it);
    const name = code(`${from.table.name}.${it.columns.join(", ")}`);
    const problem = target ? addLink(from, it, target, catalog) : "that table is not in the spec";
    const targets = it.targets.length > 0 ? it.targets : (target?.table.primaryKey ?? []);
    for (const [at, column] of it.columns.entries())
      if (isSecret(target, targets[at] ?? "")) from.secrets.add(column);
    if (problem !== undefined)
      omissions.push(
        `the foreign key from ${name} to ${code(it.schema ? `${it.schema}.${it.table}` : it.table)} is not a \`ref\`: ${problem}`,
      );
    else if (it.onDelete === "set default")
      omissions.push(
        `${name} is set to its default on delete, which the spec declares as \`restrict\``,
      );
  }
}

function isOfKey({ key }: MappedTable, { columns }: ForeignKey): boolean {
  return key.length === 1 && key[0]?.name === columns[0];
}

function keyDepth(
  from: MappedTable,
  targetOf: (key: ForeignKey) => MappedTable | undefined,
): number {
  const reached = new Set([from]);
  for (const mapped of reached) {
    const onward = mapped.table.foreignKeys.filter((it) => isOfKey(mapped, it));
    for (const target of onward.flatMap((it) => targetOf(it) ?? [])) reached.add(target);
  }
  return reached.size;
}

function isSecret(mapped: MappedTable | undefined, column: string): boolean {
  const shape = mapped?.table.columns.find(({ name }) => name === column)?.shape;
  return isSecretColumn(mapped?.model, column, { type: shape?.type ?? "string" });
}

/** Returns the column that gives a key its type, following keys that are references. */
export function keyOriginOf({ key: [column], links }: MappedTable): Column | undefined {
  const onward = column && links.get(column);
  return onward ? keyOriginOf(onward.target) : column;
}

/** Adds the link, or returns the reason why it cannot. */
function addLink(
  from: MappedTable,
  { columns, targets, onDelete }: ForeignKey,
  target: MappedTable,
  catalog: Catalog,
): string | undefined {
  if (columns.length > 1) return "it has several columns";
  const column = from.table.columns.find(({ name }) => name === columns[0]);
  if (!column) return "its column is left out";
  const [targetColumn = ""] = targets.length > 0 ? targets : target.table.primaryKey;
  const [key, second] = target.key;
  const shape = keyOriginOf(target)?.shape;
  if (!key || !shape || second || catalog.fold(key.name) !== catalog.fold(targetColumn))
    return "it does not refer to that entity's key";
  const earlier = from.links.get(column);
  if (earlier)
    return earlier.target === target ? undefined : "its column already refers to another table";
  const kind = shape.choices ? { type: "enum" as const, values: shape.choices } : shape;
  const isOptional = column.isNullable || column.isGenerated || holdsBlanks(column, kind.type);
  // A column of bytes that has no values yet does not show that it is for UUIDs.
  const own = shape.type === "uuid" && isBinary(column.shape) ? { ...column, shape } : column;
  const isUnfit = !isComparableScalar(own.shape) || (isOptional && from.key.includes(column));
  if (isUnfit || mismatchOf(kind, own, catalog)) return "its values are not of the key's type";
  if (!isOptional && leadsTo(target, from))
    return "it closes a cycle of required references, in which no first record could be created";
  const isKept = onDelete === "cascade" || (onDelete === "clear" && column.isNullable);
  from.links.set(column, { target, isOptional, onDelete: isKept ? onDelete : "restrict" });
  return undefined;
}

function leadsTo(from: MappedTable, to: MappedTable): boolean {
  const reached = new Set([from]);
  for (const { links } of reached)
    for (const { target, isOptional } of links.values()) if (!isOptional) reached.add(target);
  return reached.has(to);
}
