import type { Context } from "../access/context.js";
import type { Values } from "../values/json.js";
import type { Changes, Given, GivenChanges } from "./repository.js";

export type Awaitable<T> = T | Promise<T>;

/** Hooks run inside the write's transaction. A hook that throws a `ToolError` refuses the write. */
export interface EntityHooks<Store, Row, New> {
  /** May return the record to store instead. */
  beforeCreate?(record: New, context: Context<Store>): Awaitable<Given<New> | void>;
  afterCreate?(record: Row, context: Context<Store>): Awaitable<void>;
  /** May return the changes to make instead. A value that it only repeats from `before` is no change. */
  beforeUpdate?(update: Update<Row>, context: Context<Store>): Awaitable<Changes<Row> | void>;
  afterUpdate?(
    update: { readonly before: Row; readonly after: Row },
    context: Context<Store>,
  ): Awaitable<void>;
  beforeDelete?(record: Row, context: Context<Store>): Awaitable<void>;
  afterDelete?(record: Row, context: Context<Store>): Awaitable<void>;
}

export interface Update<Row> {
  readonly before: Row;
  readonly changes: GivenChanges<Row>;
  /** The fields that will be emptied. */
  readonly clear: readonly string[];
}

/** The same hooks, as the untyped repository calls them. */
export interface AnyHooks<Store> {
  beforeCreate?(record: Values, context: Context<Store>): Awaitable<Values | void>;
  afterCreate?(record: Values, context: Context<Store>): Awaitable<void>;
  beforeUpdate?(
    update: { before: Values; changes: Values; clear: readonly string[] },
    context: Context<Store>,
  ): Awaitable<Values | void>;
  afterUpdate?(update: { before: Values; after: Values }, context: Context<Store>): Awaitable<void>;
  beforeDelete?(record: Values, context: Context<Store>): Awaitable<void>;
  afterDelete?(record: Values, context: Context<Store>): Awaitable<void>;
}

/** Runs around every tool call whose arguments are valid, and inside its transaction. */
export type AroundCall<Store, Name extends string = string> = <Result>(
  call: { readonly tool: Name; readonly input: Values },
  next: () => Promise<Result>,
  context: Context<Store>,
) => Promise<Result>;
