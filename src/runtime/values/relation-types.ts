import type { Condition } from "./condition.js";
import type { Holder, Path } from "./paths.js";

// These types describe an entity's relations to the compiler. They are keyed by the path of each
// relation, such as `lines` or `lines.returns`.

/** The children of one relation. No value has this type. */
interface Related<Row, Links = unknown> {
  readonly row: Row;
  readonly links: Links;
}

/** The first children of one record. */
export type ChildList<Item> = {
  items: Item[];
  /** How many there are in all. */
  total: number;
  /** The paths that were read of each. */
  columns: string[];
};

type Names<Relations> = keyof Relations & string;

type RowOf<R> = R extends Related<infer Row> ? Row : never;

type WideOf<R> = R extends Related<infer Row, infer Links> ? Row & Links : never;

/** A relation, or a path inside its children. */
export type RelationPath<Relations> = {
  [Name in Names<Relations>]: Name | `${Name}.${Path<WideOf<Relations[Name]>>}`;
}[Names<Relations>];

/** Tests whether a record has no child, or has one that matches. */
export type RelationCondition<Relations> = {
  [Name in Names<Relations>]:
    | readonly [Name, "missing", boolean | undefined]
    | Prefixed<Name, Condition<WideOf<Relations[Name]>>>;
}[Names<Relations>];

type Prefixed<Name extends string, C> = C extends readonly [infer P extends string, ...infer Rest]
  ? readonly [`${Name}.${P}`, ...Rest]
  : never;

type Inside<Name extends string, P> = P extends `${Name}.${infer Rest}` ? Rest : never;

/** The relations of the children of `Name`. */
type RelationsInside<Relations, Name extends string> = {
  [Inner in Names<Relations> as Inside<Name, Inner>]: Relations[Inner];
};

/** The relations that the paths lead into first. */
type Entered<Relations, P, Name = Names<Relations>> = Name extends string
  ? Name extends `${Names<Relations>}.${string}`
    ? never
    : [Extract<P, Name | `${Name}.${string}`>] extends [never]
      ? never
      : Name
  : never;

/** What a record gains from the paths `P` that lead into its relations. */
export type Loaded<Relations, P> = [Entered<Relations, P>] extends [never]
  ? unknown
  : {
      [Name in Entered<Relations, P> & Names<Relations>]: ChildList<
        (Name extends P ? RowOf<Relations[Name]> : unknown) &
          Pick<WideOf<Relations[Name]>, Holder<WideOf<Relations[Name]>, Inside<Name, P>>> &
          Loaded<RelationsInside<Relations, Name>, Inside<Name, P>>
      >;
    };
