import { createHash } from "node:crypto";
import { z } from "zod";
import { jsonForDiffs } from "../../diagnostics/json-layout.js";
import { type Column, type Layout } from "../../runtime/schema/layout.js";
import { storedTypes } from "../../runtime/values/field-types.js";
import { deleteRules } from "../../runtime/values/field.js";

/** The version of the snapshot's file format. */
export const snapshotFormat = 2;

export interface StoredColumn extends Column {
  readonly parts?: StoredColumns | undefined;
  /** An enum's choices, sorted. */
  readonly choices?: readonly string[] | undefined;
  /** A `renamedFrom` that has been applied, and whose old name another field now uses. */
  readonly renamedFrom?: string | undefined;
  /** The `renamedValues` that have been applied. */
  readonly renamedValues?: { readonly [old: string]: string } | undefined;
  /** The column was added with a database default, so that older servers can still insert. */
  readonly hasDefault?: true | undefined;
}

export type StoredColumns = { readonly [field: string]: StoredColumn };

export interface StoredTable extends Layout {
  readonly columns: StoredColumns;
  readonly renamedFrom?: string | undefined;
  /** The rules that its records have been tested against. */
  readonly rules?: readonly string[] | undefined;
  /** The table comes from a snapshot of format 1, which records neither choices nor renames. */
  readonly isFormat1?: true | undefined;
}

/** The tables as they are after all migrations so far. */
export interface Snapshot {
  /** The last migration that mcpgen wrote. */
  readonly after: string;
  /** The tables by entity name. */
  readonly tables: { readonly [entity: string]: StoredTable };
}

const flag = z.literal(true).optional();
const names = z.array(z.string());

const column: z.ZodType<StoredColumn> = z.object({
  name: z.string(),
  type: z.enum(storedTypes),
  list: flag,
  optional: flag,
  increment: flag,
  references: z.object({ table: z.string(), onDelete: z.enum(deleteRules) }).optional(),
  parts: z.lazy(() => z.record(z.string(), column)).optional(),
  choices: names.optional(),
  renamedFrom: z.string().optional(),
  renamedValues: z.record(z.string(), z.string()).optional(),
  hasDefault: flag,
});

const table = z.object({
  name: z.string(),
  key: names,
  columns: z.record(z.string(), column),
  unique: z.array(names),
  indexes: z.array(names),
  softDelete: z.string().optional(),
  rules: names.optional(),
  renamedFrom: z.string().optional(),
});

export const snapshotSchema: z.ZodType<Snapshot & { readonly digest?: string }> = z.union([
  z.object({
    format: z.literal(1),
    after: z.string(),
    tables: z.record(
      z.string(),
      table.transform((it) => ({ ...it, isFormat1: true as const })),
    ),
  }),
  z.object({
    format: z.literal(snapshotFormat),
    after: z.string(),
    digest: z.string(),
    tables: z.record(z.string(), table),
  }),
]);

/**
 * Hashes a snapshot, ignoring key order and layout. A snapshot that git merged from two branches
 * matches neither branch's digest.
 */
export function digestOf({ after, tables }: Snapshot): string {
  const text = JSON.stringify({ after, tables }, (_, value: unknown) =>
    typeof value === "object" && value !== null && !Array.isArray(value)
      ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
      : value,
  );
  return createHash("sha256").update(text).digest("hex").slice(0, 16);
}

/** Writes one line for each field, so that changing a field changes one line. */
export function snapshotText(snapshot: Snapshot): string {
  const { after, tables } = snapshot;
  const document = { format: snapshotFormat, after, digest: digestOf(snapshot), tables };
  return jsonForDiffs(document, ["indexes", "rules", "columns"]);
}
