import type { Setting } from "../runtime/common/setting.js";
import type { Connection } from "../runtime/query/database.js";
import type { Column, Ddl, Layout } from "../runtime/schema/layout.js";
import type { Fields } from "../runtime/values/field.js";
import type { Catalog, SchemaChoice } from "./catalog/catalog.js";
import type { ColumnChange, SchemaChange } from "./migration/changes.js";

/**
 * All that the generator knows of a database engine. Every command loads every engine, so a method
 * that needs the driver imports it when it is called.
 */
export interface Engine<Name extends string = string> {
  /**
   * The engine's name in specs. It also names its runtime entry point and its migrations folder.
   */
  readonly name: Name;
  /** The name to use in messages. */
  readonly title: string;
  /** The npm packages that a server needs for it. */
  readonly packages: readonly string[];
  /** The packages that contain a native binary, which a bundle cannot include. */
  readonly nativePackages: readonly string[];
  readonly location: FileLocation | UrlLocation;
  /** The schema that `import` reads unless told otherwise. Only an engine with one takes `storage.schema`. */
  readonly defaultSchema?: string;
  /** Whether it has row-level security. Only such an engine takes `storage.session`. */
  readonly hasPolicies?: boolean;
  /** The lower-case name prefixes of the engine's system tables. */
  readonly reservedPrefixes: readonly string[];
  /** What Prisma does on this engine: where it cuts the names that it makes up, and the length of a plain `String`. */
  readonly prisma?: { readonly maxNameLength: number; readonly stringLength?: number };
  readonly migrations: MigrationPlanner;
  /** Returns the call with which generated code opens the database. */
  storageCall(settings: StorageSettings): RuntimeCall;
  /** Opens an existing database to read its structure. */
  openCatalog(location: string, schema: SchemaChoice): Promise<Catalog>;
  /** Opens an existing database to prepare statements. */
  connectReadOnly(location: string, options: ConnectOptions): Promise<Connection>;
  /**
   * Present where statements can be checked without a database server. It uses the driver of the
   * project at `root`, and returns undefined if that is not installed.
   */
  openStatementChecker?(tables: readonly Layout[], root: string): StatementChecker | undefined;
}

/** An engine that runs inside the process, and so can hold the records of `memory` and `file` storage. */
export interface EmbeddedEngine<Name extends string = string> extends Engine<Name> {
  /** Opens an empty database that does not enforce references. */
  openInMemory(): Promise<Connection>;
}

/** The database is a file, which `storage.path` names. */
export interface FileLocation {
  readonly key: "path";
  /** Matches the start of such a file. */
  readonly signature: RegExp;
  /**
   * Copies a database, which may be in use, to where a store with this `scratch` folder will find
   * it.
   */
  copyToScratch(file: string, scratch: string): Promise<void>;
}

/** The database is on a server, which `storage.url` names. */
export interface UrlLocation {
  readonly key: "url";
  /** The URL schemes, in lower case. Messages show the first. */
  readonly schemes: readonly string[];
}

export interface MigrationPlanner {
  readonly ddl: Ddl;
  /** Returns a column's type as it is written in the engine's DDL. */
  readonly columnType: (column: Column) => string;
  /** Returns the statements of one migration, in order and without semicolons. */
  readonly plan: (change: SchemaChange) => string[];
  /** Whether the column has a default that mcpgen set, after the migration. */
  readonly hasDefault: (column: ColumnChange) => boolean;
}

export interface ConnectOptions {
  readonly schema: string | undefined;
  readonly timeoutMs: number;
}

export interface StorageSettings extends ConnectOptions {
  /** The path from the project root, or the URL. */
  readonly location: Setting;
  /** The code that names the list of migrations. Undefined for an unmanaged database. */
  readonly migrations: object | undefined;
  /** Whether any tool writes. */
  readonly writes: boolean;
}

/** A call of a function that the storage's entry point exports. */
export interface RuntimeCall {
  readonly callee: string;
  readonly arguments: readonly unknown[];
  /** The last argument, which is left out if it is empty. */
  readonly options?: object;
}

/** Prepares statements against empty tables, and runs none. */
export interface StatementChecker {
  check(statement: ToolStatement): StatementProblem | undefined;
  close(): void;
}

export interface ToolStatement {
  /** The statement, with `:name` for each argument. */
  readonly sql: string;
  readonly input: Fields;
  readonly output: Fields;
  readonly writes: boolean;
}

export interface StatementProblem {
  readonly message: string;
  readonly hint?: string | undefined;
}
