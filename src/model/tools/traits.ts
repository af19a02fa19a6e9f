import type { Format, ShownFields } from "../../runtime/tools/child-list.js";
import { View } from "../../runtime/tools/view.js";
import type { Fields } from "../../runtime/values/field.js";
import type { Action } from "../../runtime/values/grant.js";
import type { ToolSpec } from "../../spec/tool-schema.js";
import type { Entity } from "../model.js";
import type {
  Assignment,
  BaseEntityTool,
  ChildInput,
  ResolveContext,
  FieldArgument,
  Filter,
  EntityRead,
  EntityResolveContext,
  SqlTool,
} from "./tool.js";

/** How the tool is implemented, apart from the repositories of its entities. */
interface Implementation {
  /** The name of the API that it sends a request to. */
  readonly api: string | undefined;
  /** The SQL that the spec gives for it, which access rules do not filter. */
  readonly rawSql: SqlTool["statements"] | undefined;
  /** Whether it calls a function of the user's handlers module. */
  readonly hasHandler: boolean;
  /** What its query over entities reads, under the access rules. Undefined if it has none. */
  readonly reads: readonly EntityRead[] | undefined;
}

/** How the caller names the one record that the tool works on. */
interface Lookup {
  readonly key: readonly FieldArgument[];
  /** The argument that must equal the record's version. */
  readonly version: FieldArgument | undefined;
}

/** How the caller narrows a list of records. */
interface Query {
  readonly filters: readonly Filter[];
  /** The paths that a text search looks in. */
  readonly searchPaths: readonly string[];
  /** How many records a page has by default, if the caller can set that. */
  readonly pageSize: number | undefined;
}

interface Changes {
  readonly writes: boolean;
  /** The arguments whose values are stored. */
  readonly inputFields: readonly FieldArgument[];
  /** The values that every call stores. */
  readonly set: readonly Assignment[];
  /** The fields that every call empties. */
  readonly clearedFields: readonly string[];
  /** The records of other entities that it also creates. */
  readonly children: readonly ChildInput[];
}

interface Result {
  /** Undefined if the result is not a list. */
  readonly listFormat: Format | undefined;
  /** Whether the result holds records of the tool's entity, as opposed to computed values. */
  readonly showsRecords: boolean;
  /** The paths of a record that are shown by default. Undefined if it is shown whole. */
  readonly shownPaths: readonly string[] | undefined;
  /** The property that holds the record, if the record is not the result itself. */
  readonly wrapper: string | undefined;
  /** Every field that the record, or an item of the list, can have. Children are `items`. */
  readonly itemFields: () => ShownFields;
}

/** An argument whose values name paths. */
export interface PathChoice {
  readonly argument: string;
  readonly paths: readonly string[];
  /** What the tool does with a path that the caller names. */
  readonly use: "show" | "sort" | "measure" | "write";
}

/** What the stages may know of a tool without knowing its kind. No trait is optional. */
export interface Traits extends Implementation, Lookup, Query, Changes, Result {
  readonly pathChoices: readonly PathChoice[];
}

interface KindDefinition<T> {
  /** The keys that the spec may give it, besides those that every tool takes. */
  readonly options: readonly (keyof ToolSpec)[];
  readonly traits: (tool: T) => Traits;
}

export interface EntityKindDefinition<T> extends KindDefinition<T> {
  /** A role's access rules must allow one of these. */
  readonly actions: readonly Action[];
  /** A tool on one record needs an entity with a key. A tool on many is named after the plural. */
  readonly worksOn: "one" | "many";
  /** Whether `tools: crud` gives the entity a tool of this kind. */
  readonly isInCrud: (entity: Entity) => boolean;
  readonly resolve: (from: EntityResolveContext) => T | undefined;
}

export interface AddedKindDefinition<T> extends Pick<KindDefinition<T>, "traits"> {
  /**
   * Returns the tool for a role that can read these entities, whose hidden fields are marked, or
   * undefined if it is of no use to that role.
   */
  readonly forReader: (tool: T, readable: readonly Entity[]) => T | undefined;
}

export interface StandaloneKindDefinition<T> extends KindDefinition<T>, AddedKindDefinition<T> {
  /** How a spec asks for this kind, for hints. */
  readonly usage: string;
  readonly resolve: (from: ResolveContext) => T | undefined;
}

export const noUserCode: Implementation = {
  api: undefined,
  rawSql: undefined,
  hasHandler: false,
  reads: undefined,
};

export const noLookup: Lookup = { key: [], version: undefined };

export const noQuery: Query = { filters: [], searchPaths: [], pageSize: undefined };

export const noChanges: Changes = {
  writes: false,
  inputFields: [],
  set: [],
  clearedFields: [],
  children: [],
};

/**
 * Describes a result of one record of the tool's entity: the paths in `returns`, or else all of it.
 * With `many`, it is a list of those.
 */
export function recordResult({ entity, returns, many, format }: BaseEntityTool): Result {
  return {
    listFormat: many === undefined ? undefined : format,
    showsRecords: true,
    shownPaths: returns,
    wrapper: undefined,
    itemFields: () =>
      new View(entity.table, returns, { isExplicit: returns !== undefined, format: "objects" })
        .fields,
  };
}

export function computedResult(itemFields: () => Fields, listFormat?: Format): Result {
  return { listFormat, showsRecords: false, shownPaths: undefined, wrapper: undefined, itemFields };
}

/** The traits of a standalone tool, whose arguments do not stand for paths. */
export const noPaths: Omit<Traits, keyof Implementation | keyof Result | "writes"> = {
  ...noLookup,
  ...noQuery,
  inputFields: [],
  set: [],
  clearedFields: [],
  children: [],
  pathChoices: [],
};
