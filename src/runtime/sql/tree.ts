import { readers, type SqlType, type Value } from "./types.js";

// A query after binding: every name is resolved and every expression has a type. It is plain JSON,
// so that `generate` can store it. It has fewer forms than SQL, as the binder rewrites the others.

interface Node<Kind extends string> {
  readonly kind: Kind;
  readonly type: SqlType;
}

interface Operation<Kind extends string> extends Node<Kind> {
  readonly args: readonly Expression[];
}

export interface Column extends Node<"column"> {
  readonly source: number;
  /** A path in a table, or a position in any other source. */
  readonly name: string | number;
}

/** In an expression over one record, the source of its paths. The sources of a query count from 1. */
export const recordSource = 0;

export interface Constant extends Node<"constant"> {
  /** An integer is a string of digits. */
  readonly value: string | number | boolean | null;
  /** A quoted literal or `null`, which takes the type that its place needs. */
  readonly isUntyped?: boolean;
}

interface Input extends Node<"input"> {
  readonly name: string;
}

export interface Call extends Operation<"call"> {
  /** An entry of `scalars`. */
  readonly id: string;
}

export const signs = ["=", "<>", "<", "<=", ">", ">=", "is not distinct from"] as const;

export type Sign = (typeof signs)[number];

export interface Comparison extends Operation<"compare"> {
  readonly sign: Sign;
}

/** `case` has its tests and results in turn, and then its `else`. `in` has its value and then its list. */
export type Logic = Operation<"and" | "or" | "not" | "is null" | "coalesce" | "case" | "in">;

/** Only `in select` has arguments: one for each column of the select. */
export interface Subquery extends Operation<"exists" | "subquery" | "in select"> {
  readonly select: Select;
}

export interface Aggregate extends Operation<"aggregate"> {
  /** An entry of `aggregates`, or `count`. */
  readonly id: string;
  readonly isDistinct?: boolean | undefined;
  readonly filter?: Expression | undefined;
  readonly orderBy?: readonly SortKey[] | undefined;
  readonly over?: Window | undefined;
}

/** A function such as `rank`, which every engine has under the same name. */
interface WindowCall extends Operation<"window"> {
  readonly name: string;
  readonly over: Window;
}

export type Expression =
  | Column
  | Constant
  | Input
  | Node<"now">
  | Call
  | Comparison
  | Logic
  | Subquery
  | Aggregate
  | WindowCall;

export interface SortKey {
  readonly value: Expression;
  readonly isDescending: boolean;
  readonly hasNullsFirst: boolean;
}

export interface Window {
  readonly partitionBy: readonly Expression[];
  readonly orderBy: readonly SortKey[];
  readonly frame?: Frame | undefined;
}

/** The bounds are made of keywords and checked numbers, such as `2 preceding`. */
export interface Frame {
  readonly unit: "rows" | "range" | "groups";
  readonly start: string;
  readonly end: string;
  readonly exclude?: string | undefined;
}

export interface Select {
  readonly with?: readonly CommonTable[] | undefined;
  readonly columns: readonly Expression[];
  readonly from?: Source | undefined;
  readonly where?: Expression | undefined;
  /** Positions in `columns`. The other columns are aggregates, and the select has no order or limit. */
  readonly groupBy?: readonly number[] | undefined;
  /** Only the printer makes these two, when it merges a grouped select with the one that reads it. */
  readonly groupKeys?: readonly Expression[] | undefined;
  readonly having?: Expression | undefined;
  readonly orderBy?: readonly SortKey[] | undefined;
  readonly limit?: Expression | undefined;
  readonly offset?: Expression | undefined;
}

export interface CommonTable {
  readonly id: number;
  readonly select: Select;
  /** The recursive part. */
  readonly step?: Select | undefined;
  readonly isDistinct?: boolean | undefined;
}

export interface TableSource {
  readonly kind: "table";
  readonly id: number;
  readonly table: string;
}

export type Leaf =
  | TableSource
  /** The rows of all these selects, as in `union all`. */
  | { readonly kind: "selects"; readonly id: number; readonly selects: readonly Select[] }
  | { readonly kind: "values"; readonly id: number; readonly rows: readonly Expression[][] }
  | { readonly kind: "common"; readonly id: number; readonly table: number }
  /** The items of a list field, which may belong to a source before this one. */
  | { readonly kind: "items"; readonly id: number; readonly list: Expression };

export interface Join {
  readonly kind: "join";
  readonly type: "inner" | "left" | "right" | "full";
  readonly left: Source;
  readonly right: Source;
  readonly on?: Expression | undefined;
}

export type Source = Leaf | Join;

export interface BoundQuery {
  /** The names of the result's columns. They need not differ. */
  readonly names: readonly string[];
  readonly select: Select;
}

export function constant(type: SqlType, value: Value | null): Constant {
  return { kind: "constant", type, value: typeof value === "bigint" ? String(value) : value };
}

export function valueOf({ type, value }: Constant): Value | null {
  return value === null ? null : readers[type](value);
}

export function logic(kind: Logic["kind"], ...args: Expression[]): Expression {
  const [only] = args;
  if (kind === "and" || kind === "or") {
    if (args.length <= 1) return only ?? constant("boolean", kind === "and");
  }
  const typed = kind === "case" || kind === "coalesce" ? args.at(-1) : undefined;
  return { kind, type: typed?.type ?? "boolean", args };
}

/** Returns the results among the arguments of a `case`: each `then`, and the `else`. */
export function caseResults(args: readonly Expression[]): Expression[] {
  return args.filter((_, at) => at % 2 === 1 || at === args.length - 1);
}

export function comparison(sign: Sign, left: Expression, right: Expression): Comparison {
  return { kind: "compare", type: "boolean", sign, args: [left, right] };
}

export function ascending(value: Expression): SortKey {
  return { value, isDescending: false, hasNullsFirst: false };
}

/** Returns an item that the tree's own structure guarantees. */
export function itemAt<Item>(items: readonly Item[], at: number): Item {
  const item = items[at];
  if (item === undefined) throw new Error(`A bound query lacks part ${at}`);
  return item;
}
