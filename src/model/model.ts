import type { StorageType } from "../engines/storages.js";
import type { JwtSettings } from "../runtime/access/jwt.js";
import type { Setting } from "../runtime/common/setting.js";
import type { Api } from "../runtime/upstream/api.js";
import type { Computation, Field, Reference } from "../runtime/values/field.js";
import type { Json } from "../runtime/values/json.js";
import type { Check, NoOverlap, Relation, Table } from "../runtime/values/table.js";
import type { Place } from "../spec/place.js";
import type { TopLevel } from "../spec/schema.js";
import type { DataSource } from "./data.js";
import type { Prompt } from "./prompts.js";
import type { Resource } from "./resources.js";
import type { FixedCondition, Tool } from "./tools/tool.js";

/** One server, with every name resolved and every default filled in. */
export interface Server {
  /** The spec file. Like every file path in the model, it is absolute. */
  readonly file: string;
  readonly place: Place;
  readonly name: string;
  readonly version: string;
  readonly title: string | undefined;
  readonly description: string | undefined;
  readonly instructions: string | undefined;
  readonly storage: Storage;
  /** An IANA name. */
  readonly timeZone: string;
  readonly limits: {
    readonly resultChars: number;
    readonly timeoutMs: number;
    readonly callsPerMinute: number;
  };
  readonly auth: Auth | undefined;
  /** `file` is absent if the log goes to standard error. */
  readonly audit: { readonly file?: Setting } | undefined;
  /** The roles that anything is restricted to. Empty if nothing is restricted. */
  readonly roles: readonly string[];
  /** Each role's view of the server, before it is filtered by the tools' own `roles`. */
  readonly views: ReadonlyMap<string, RoleView>;
  /** The user's handlers module, if the spec has one. */
  readonly handlers: string | undefined;
  readonly budget: NonNullable<TopLevel["budget"]>;
  readonly lint: NonNullable<TopLevel["lint"]>;
  readonly apis: ReadonlyMap<string, Api>;
  readonly discovery: "list" | "on_demand";
  readonly entities: readonly Entity[];
  readonly tools: readonly Tool[];
  readonly toolsets: ReadonlyMap<string, readonly Tool[]>;
  readonly resources: readonly Resource[];
  readonly prompts: readonly Prompt[];
}

export type RoleView = Pick<Server, "entities" | "tools" | "resources">;

export interface Auth {
  readonly keys: { readonly [role: string]: { readonly env: string } } | undefined;
  readonly jwt: JwtSettings | undefined;
  readonly caller: CallerLookup | undefined;
}

export interface CallerLookup {
  readonly place: Place;
  readonly entity: Entity;
  /** By field, the claim that it must equal. */
  readonly by: Readonly<Record<string, string>>;
  /** The path that holds the caller's roles. */
  readonly role: string | undefined;
  /** By claim, the path that holds it. */
  readonly claims: Readonly<Record<string, string>>;
}

export interface Storage {
  readonly types: readonly StorageType[];
  /** Undefined if the default file is used. */
  readonly path: Setting | undefined;
  readonly url: Setting;
  readonly schema: string | undefined;
  /** By the name of a database setting, the claim that it gets. */
  readonly session: Readonly<Record<string, string>>;
  readonly isManaged: boolean;
}

export interface Entity {
  readonly name: string;
  readonly place: Place;
  readonly renamedFrom: string | undefined;
  /** The plural name, in snake_case. */
  readonly plural: string;
  readonly description: string | undefined;
  readonly table: EntityTable;
  readonly summary: readonly string[];
  readonly data: DataSource | undefined;
}

export interface EntityTable extends Table {
  readonly fields: SpecFields;
  readonly computed?: SpecFields;
  readonly relations?: { readonly [name: string]: SpecRelation };
  readonly checks?: readonly SpecCheck[];
  readonly noOverlap?: readonly SpecNoOverlap[];
}

export interface SpecCheck extends Check {
  readonly place: Place;
}

export interface SpecNoOverlap extends NoOverlap {
  readonly place: Place;
  readonly where?: readonly FixedCondition[];
}

export interface SpecRelation extends Relation {
  readonly place: Place;
  readonly table: () => EntityTable;
  readonly link?: { readonly table: () => EntityTable; readonly to: string };
  readonly where?: readonly FixedCondition[];
  readonly description?: string;
  /** Set in the view of a role that cannot follow it. */
  readonly hidden?: boolean;
}

/** A field with the options that only the generator needs. */
export interface SpecField extends Field {
  readonly place: Place;
  readonly fields?: SpecFields;
  readonly ref?: Omit<Reference, "table"> & { readonly table: () => EntityTable };
  readonly renamedFrom?: string;
  /** Maps each previous choice to its current name. */
  readonly renamedValues?: { readonly [old: string]: string };
  readonly unit?: string;
  readonly example?: Json;
  readonly readOnly?: boolean;
  readonly unique?: boolean;
  readonly computed?: Computation & {
    /** The number of its parts, and of those of the computed fields that it reads. */
    readonly size: number;
    /** A hidden path that it reads, which hides it too. */
    readonly hiddenInput: string | undefined;
  };
}

export type SpecFields = { readonly [name: string]: SpecField };
