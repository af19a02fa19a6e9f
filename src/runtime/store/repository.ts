import type {
  Aggregation,
  Distinct,
  Groups,
  Iteration,
  Page,
  Query,
  Scope,
} from "../query/requests.js";
import type { Condition } from "../values/condition.js";
import type { Path, ValueAt } from "../values/paths.js";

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
  /** Returns the distinct values of a field that is not a list, in order. */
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
