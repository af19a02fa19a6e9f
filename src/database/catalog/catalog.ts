import { CannotRunError, code } from "../../diagnostics/diagnostic.js";
import type { StoredValue } from "../../runtime/unmanaged/coerce.js";
import type { ScalarType } from "../../runtime/values/field-types.js";
import type { Field, OnDelete } from "../../runtime/values/field.js";

/** A database that is open for reading. */
export interface Catalog {
  /**
   * Whether a column accepts only values of its declared type and length. If not, the type is
   * inferred from its values.
   */
  readonly enforcesTypes: boolean;
  /** The name to use in messages. It never contains a password. */
  readonly label: string;
  readonly schema?: string;
  /** Whether a connection finds the schema's tables without being told its name. */
  readonly isDefaultSchema?: boolean;
  /** The names of the tables and views, excluding partitions and system tables. */
  readonly names: readonly string[];
  /** Normalizes a name to the form in which the database compares it. */
  fold(name: string): string;
  describe(name: string): Promise<Table | Unreadable>;
  /** Whether `select 1 from <table> <clauses>` gives a row. */
  hasRow(table: string, clauses: string): Promise<boolean>;
  close(): Promise<void>;
}

/** Which schema to read, on an engine that has schemas. */
export interface SchemaChoice {
  readonly name: string | undefined;
  /**
   * Used if neither `name` nor the URL gives a schema. Default: the one that the search path finds.
   */
  readonly fallback?: string | undefined;
}

export interface Unreadable {
  /** Completes "the table …". */
  readonly reason: string;
}

export type WriteAction = "create" | "update" | "delete";

export interface Table {
  readonly name: string;
  readonly isView: boolean;
  readonly comment?: string | undefined;
  readonly columns: readonly Column[];
  readonly primaryKey: readonly string[];
  readonly unique: readonly (readonly string[])[];
  readonly foreignKeys: readonly ForeignKey[];
  /** The engine's implicit row number, if the table has one that is not among the columns. */
  readonly rowid?: Column | undefined;
  readonly allowedWrites: readonly WriteAction[];
  /** Why the user may see none of its rows. Completes "the table …". */
  readonly hiddenReason?: string | undefined;
  /** The check constraints that no field option expresses. */
  readonly checks: readonly string[];
  /** Messages about what could not be described. */
  readonly omissions: readonly string[];
}

/** The type of field that suits a column. */
export interface ColumnShape {
  readonly type: ScalarType;
  readonly list?: boolean;
  readonly zone?: boolean;
  readonly dateOrder?: NonNullable<Field["dateOrder"]>;
  readonly timeFormat?: NonNullable<Field["timeFormat"]>;
  readonly scale?: number | undefined;
  readonly maxLength?: number | undefined;
  /** The only values that the database allows. */
  readonly choices?: readonly string[] | undefined;
  /** Why a less precise type is used instead of the column's own. Completes "the column …". */
  readonly lossReason?: string | undefined;
}

/** What the database stores when it is given no value. */
export type ColumnDefault =
  | { readonly by: "constant"; readonly value: string }
  | { readonly by: "increment" | "now" | "uuid" | "expression" };

export interface Column {
  readonly name: string;
  /** The type as the database declares it. */
  readonly declared: string;
  readonly shape: ColumnShape;
  readonly comment?: string | undefined;
  readonly isNullable: boolean;
  readonly defaultValue?: ColumnDefault | undefined;
  /** Whether the database computes the value and refuses one from the caller. */
  readonly isGenerated: boolean;
  /** Distinct stored values, if they say more than the declared type does. */
  readonly values?: readonly StoredValue[] | undefined;
}

export interface ForeignKey {
  readonly columns: readonly string[];
  readonly table: string;
  /** Set only if it differs from the catalog's schema. */
  readonly schema?: string | undefined;
  /** The referenced columns. Empty if they are the primary key. */
  readonly targets: readonly string[];
  readonly onDelete: OnDelete | "set default";
}

const deleteRules: Record<string, ForeignKey["onDelete"]> = {
  CASCADE: "cascade",
  "SET NULL": "clear",
  "SET DEFAULT": "set default",
};

/** Translates the action of an `on delete` clause, in upper case. */
export function deleteRuleOf(action = ""): ForeignKey["onDelete"] {
  return deleteRules[action] ?? "restrict";
}

/** Turns a failed read of a table's rows into the reason to skip it, and rethrows any other error. */
export function unreadableBecause(error: unknown): Unreadable {
  if (!(error instanceof CannotRunError)) throw error;
  return { reason: error.message.replace(/^the database /, "") };
}

export function omittedColumn(table: string, column: string): string {
  return `${code(`${table}.${column}`)} is left out: it may not be read by this user`;
}

export function omittedIndex({ name }: { readonly name: string }): string {
  return `the unique index ${code(name)} is partial or on an expression, so only the database enforces it`;
}
