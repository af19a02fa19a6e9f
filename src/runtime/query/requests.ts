import type { Fields } from "../values/field.js";
import type { Values } from "../values/json.js";
import type { Metric } from "../values/metrics.js";

// What a read asks for, and what it returns.

export interface Scope<C> {
  /** Records outside these conditions count as absent. */
  readonly where?: readonly C[];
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
  /** Present on the first page only, and only while counting is cheap. */
  readonly total?: number;
  readonly hint?: string;
  /** Absent on the last page. */
  readonly nextCursor?: string;
  /** The cursor for a page that has to end after its first `count` items. */
  cursorAfter(count: number): string;
  /** Returns false between rows that share a key, since no cursor can point there. */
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

export interface Aggregation<P extends string, C, Measured extends string> extends Scope<C> {
  readonly filters?: readonly C[];
  readonly groupBy?: readonly P[] | undefined;
  /** Default: `count`. */
  readonly metrics?: readonly Metric<Measured>[] | undefined;
  /** One of the groups, or a metric. Descending after a minus. Default: the groups, in order. */
  readonly sort?: P | `-${P}` | Metric<Measured> | `-${Metric<Measured>}` | undefined;
  /** Without it, every group is returned, and more than 10,000 are an error. */
  readonly limit?: number;
  readonly cursor?: string | undefined;
}

/** Each item has the values of one group, and then its metrics. */
export interface Groups extends Page<Values> {
  readonly fields: Fields;
}
