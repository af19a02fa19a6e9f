import type { Fields } from "../values/field.js";
import type { Json, Values } from "../values/json.js";
import type { Path, ValueAt } from "../values/paths.js";

export const operators = [
  "eq",
  "ne",
  "in",
  "lt",
  "lte",
  "gt",
  "gte",
  "contains",
  "prefix",
  "missing",
] as const;

export type Operator = (typeof operators)[number];

/** `["age", "gte", 18]`. A condition whose value is `undefined` is left out. */
export type Condition<Row> = {
  [P in Path<Row>]: ConditionOn<P, ItemOf<ValueAt<Row, P>>>;
}[Path<Row>];

type ItemOf<Value> = Value extends readonly (infer Item)[] ? Item : Value;

type ConditionOn<P, Item> =
  | readonly [P, "eq" | "ne" | "lt" | "lte" | "gt" | "gte", Item | undefined]
  | readonly [P, "contains" | "prefix", Item | string | undefined]
  | readonly [P, "in", Item[] | undefined]
  | readonly [P, "missing", boolean | undefined];

export type AnyCondition = readonly [path: string, operator: Operator, value: Json | undefined];

/** A record in which leaving a property out and giving `undefined` are the same. */
export type Given<T> = {
  [Name in keyof T]: undefined extends T[Name] ? T[Name] | undefined : T[Name];
};

/** What an update writes. A nested object is merged into the stored one; a list replaces it. */
export type Changes<Row> = {
  [Name in keyof Row]?: Change<Exclude<Row[Name], undefined>> | undefined;
};

type Change<Value> = [Value] extends [readonly unknown[]]
  ? Value
  : [Value] extends [object]
    ? Changes<Value>
    : Value;

/** The same changes as a hook gets them: what is left out is absent, and never `undefined`. */
export type GivenChanges<Row> = {
  [Name in keyof Row]?: GivenChange<Exclude<Row[Name], undefined>>;
};

type GivenChange<Value> = [Value] extends [readonly unknown[]]
  ? Value
  : [Value] extends [object]
    ? GivenChanges<Value>
    : Value;

export interface Scope<C> {
  /** Records outside these conditions count as absent. */
  readonly where?: readonly C[];
}

export interface Linked<L = string> {
  /** Paths across references to read as well. */
  readonly with?: readonly L[];
}

export interface Guard<C> extends Scope<C> {
  /** The write is refused unless the record still has this version. */
  readonly version?: number | undefined;
}

export interface UpdateOptions<P, C> extends Guard<C> {
  /** Optional fields to empty. */
  readonly clear?: readonly P[] | undefined;
}

export interface Query<P extends string, C, Selected = P> extends Scope<C> {
  /** The caller's conditions. When one matches nothing, the page's hint names near values. */
  readonly filters?: readonly C[];
  /** Each word must occur in one of the fields, whatever its case and accents. */
  readonly text?: { readonly words: string | undefined; readonly in: readonly P[] };
  /** Ascending, or descending after a minus. Empty values come last; the key breaks ties. */
  readonly sort?: P | `-${P}`;
  /** The fields to read. Default: all. */
  readonly select?: readonly Selected[];
  /** Without it, every match is returned, and more than 10,000 are an error. */
  readonly limit?: number;
  readonly cursor?: string | undefined;
}

/** A search without pages. */
export interface Iteration<P extends string, C, Selected = P> extends Omit<
  Query<P, C, Selected>,
  "limit" | "cursor"
> {
  /** The most records to visit. Default: all. */
  readonly limit?: number;
}

export interface Page<Row> {
  readonly items: Row[];
  /** The paths that were selected. */
  readonly columns: readonly string[];
  /** On the first page only, and only while counting is cheap. */
  readonly total?: number;
  readonly hint?: string;
  /** Absent on the last page. */
  readonly nextCursor?: string;
  /** The cursor for a page that has to end after its first `count` items. */
  cursorAfter(count: number): string;
  /** False between rows that share a key, where there is no such cursor. */
  readonly canEndAfter?: (count: number) => boolean;
}

export interface Distinct<C> extends Scope<C> {
  /** How the values start, whatever their case and accents. */
  readonly prefix?: string;
  /** Without it, every value is returned, and more than 10,000 are an error. */
  readonly limit?: number;
  /** Reads only this many of the matching records, where a quick answer matters more than a whole one. */
  readonly maxRows?: number;
}

export interface Aggregation<P, C, Measured extends string> extends Scope<C> {
  readonly filters?: readonly C[];
  readonly groupBy?: readonly P[] | undefined;
  /** Default: `count`. */
  readonly metrics?:
    | readonly ("count" | `${"sum" | "avg" | "min" | "max"}_${Measured}`)[]
    | undefined;
  /** Without it, every group is returned, and more than 10,000 are an error. */
  readonly limit?: number;
  readonly cursor?: string | undefined;
}

/** In the order of the groups' values. Each item has those, and then the metrics. */
export interface Groups extends Page<Values> {
  readonly fields: Fields;
}

/** The property that holds a path's value. */
type Holder<Row, P> = P extends keyof Row
  ? P
  : P extends `${infer Name}.${string}`
    ? Name & keyof Row
    : never;

/**
 * The records of one entity. `Links` has the paths across its references. A method that fails throws
 * a `ToolError` and changes nothing.
 */
export interface Repository<Row, New, Key, Links = unknown, Wide = Row & Links> {
  get(key: Key, options?: Scope<Condition<Wide>> & Linked<keyof Links>): Promise<Wide>;
  search<Selected extends Path<Wide> = Extract<Path<Wide>, keyof Row>>(
    query?: Query<Path<Wide>, Condition<Wide>, Selected>,
  ): Promise<Page<Pick<Wide, Holder<Wide, Selected>>>>;
  /**
   * Visits the records that match when the loop starts, however many, each once and in that order.
   * The loop may write: a record that it has deleted or moved out of the query is passed over.
   */
  iterate<Selected extends Path<Wide> = Extract<Path<Wide>, keyof Row>>(
    query?: Iteration<Path<Wide>, Condition<Wide>, Selected>,
  ): AsyncIterable<Pick<Wide, Holder<Wide, Selected>>>;
  /** The different values of a field that is not a list, in order. */
  distinct<P extends Path<Wide>>(
    path: P,
    options?: Distinct<Condition<Wide>>,
  ): Promise<ValueAt<Wide, P>[]>;
  aggregate(query?: Aggregation<Path<Wide>, Condition<Wide>, Path<Wide>>): Promise<Groups>;
  create(record: Given<New>, options?: Linked<keyof Links>): Promise<Wide>;
  update(
    key: Key,
    changes: Changes<Row>,
    options?: UpdateOptions<Path<Row>, Condition<Wide>> & Linked<keyof Links>,
  ): Promise<Wide>;
  delete(key: Key, guard?: Guard<Condition<Wide>>): Promise<Row>;
}
