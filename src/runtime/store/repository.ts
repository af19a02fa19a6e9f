import type { Json } from "../values/json.js";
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

export interface Scope<C> {
  /** Records outside these conditions count as absent. */
  readonly where?: readonly C[];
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
  /** Default: 100. */
  readonly limit?: number;
  readonly cursor?: string | undefined;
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
}

export interface Distinct<C> extends Scope<C> {
  /** How the values start, whatever their case and accents. */
  readonly prefix?: string;
  /** Default: 100. */
  readonly limit?: number;
}

type Root<P> = P extends `${infer Name}.${string}` ? Name : P;

/** The records of one entity. A method that fails throws a `ToolError` and changes nothing. */
export interface Repository<Row, New, Key> {
  get(key: Key, scope?: Scope<Condition<Row>>): Promise<Row>;
  search<Selected extends Path<Row> = Path<Row>>(
    query?: Query<Path<Row>, Condition<Row>, Selected>,
  ): Promise<Page<Pick<Row, Root<Selected> & keyof Row>>>;
  /** The different values of a field that is not a list, in order. */
  distinct<P extends Path<Row>>(
    path: P,
    options?: Distinct<Condition<Row>>,
  ): Promise<ValueAt<Row, P>[]>;
  create(record: Given<New>): Promise<Row>;
  update(
    key: Key,
    changes: Changes<Row>,
    options?: UpdateOptions<Path<Row>, Condition<Row>>,
  ): Promise<Row>;
  delete(key: Key, guard?: Guard<Condition<Row>>): Promise<Row>;
}
