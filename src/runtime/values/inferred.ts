// These types derive TypeScript types from declared fields, and check that the two agree.
import type { ScalarType } from "./field-types.js";
import type { Field } from "./field.js";
import type { Json } from "./json.js";

/** A field with the facts that an argument's description is built from. */
export interface DeclaredField extends Field {
  readonly fields?: DeclaredFields;
  /** What the argument does in its tool. */
  readonly note?: string;
  readonly unit?: string;
  readonly unique?: boolean;
  readonly example?: Json | undefined;
}

export type DeclaredFields = { readonly [name: string]: DeclaredField };

/** Keeps the literal types of the fields, so that other types can be derived from them. */
export function defineFields<const F extends DeclaredFields>(fields: F): F {
  return fields;
}

/** The context of a value: in the store, in a create, in a client's call, or in a tool's body. */
type Stage = "stored" | "new" | "sent" | "checked";

type ScalarValues<S extends Stage> = {
  string: string;
  text: string;
  email: string;
  url: string;
  uuid: string;
  integer: number;
  number: number;
  boolean: boolean;
  bigint: string;
  decimal: string;
  date: string;
  datetime: string;
  /** A client sends JSON encoded in a string. */
  json: S extends "sent" ? string : Json;
  bytes: string;
  image: string;
};

type Item<F, S extends Stage> = F extends { type: infer Type extends ScalarType }
  ? ScalarValues<S>[Type]
  : F extends { type: "enum"; values: readonly (infer Choice)[] }
    ? Choice
    : F extends { type: "object"; fields: infer Parts }
      ? Shape<Parts, S>
      : never;

type Value<F, S extends Stage> = F extends { list: true } ? Item<F, S>[] : Item<F, S>;

type MayBeAbsent<F, S extends Stage> = S extends "stored"
  ? F extends { optional: true }
    ? true
    : false
  : S extends "checked"
    ? F extends { default: unknown }
      ? false
      : MayBeAbsent<F, "stored">
    : F extends { optional: true } | { default: unknown } | { auto: string }
      ? true
      : false;

/** The `& {}` makes an editor show the properties instead of this type's name. */
type Flat<T> = { [Name in keyof T]: T[Name] } & {};

/**
 * The first member keeps the order of the fields, and the second copies doc comments from `Docs`.
 */
type Shape<F, S extends Stage, Docs = unknown> = Flat<
  { -readonly [Name in keyof F]?: unknown } & {
    -readonly [Name in keyof Docs as Name extends keyof F ? Name : never]?: unknown;
  } & {
    -readonly [Name in keyof F as MayBeAbsent<F[Name], S> extends true ? never : Name]: Value<
      F[Name],
      S
    >;
  } & {
    -readonly [Name in keyof F as MayBeAbsent<F[Name], S> extends true ? Name : never]?: Value<
      F[Name],
      S
    >;
  }
>;

/** The input of a create. Its properties have the doc comments of `Row`. */
export type NewOf<F, Row = unknown> = Shape<F, "new", Row>;

/** A tool's arguments, checked and with their defaults filled in. */
export type InputOf<F> = Shape<F, "checked">;

/** The arguments that a client sends. Each has the doc comment of the same property in `Row`. */
export type ArgumentsOf<F, Row = unknown> = Shape<
  F,
  "sent",
  Row & Omit<BuiltInArguments, keyof Row>
>;

type BuiltInArguments = {
  /** Words to find, in any case. */
  query: unknown;
  /** The field to sort by. A leading `-` means descending. */
  sort: unknown;
  /** The fields to return instead of the usual ones. */
  fields: unknown;
  /** The most records in one page. */
  limit: unknown;
  /** The `next_cursor` of the previous page. */
  cursor: unknown;
  /** The fields to empty. */
  clear: unknown;
};

/** No value has this type. It makes the compiler's error show both sides of a disagreement. */
export interface Mismatch<Declared, Typed> {
  readonly declarationSays: Declared;
  readonly typeSays: Typed;
}

/** This is stricter than assignability, which would overlook an optional property. */
type IsSame<A, B> =
  (<T>(_: T) => T extends A ? 1 : 2) extends <T>(_: T) => T extends B ? 1 : 2 ? true : false;

type Names<T> = string extends keyof T ? never : keyof T;

type At<T, Name> = Name extends Names<T> & keyof T ? T[Name] : "no such field";

/**
 * Fields of type `F` have this type only if they declare exactly `T`. It accepts fields without literal
 * types, and a `T` that the compiler has not inferred yet.
 */
export type MatchingFields<F, T, S extends Stage> = string extends keyof F
  ? unknown
  : unknown extends T
    ? unknown
    : {
        readonly [Name in keyof F | Names<T>]: IsSame<
          At<Shape<F, S>, Name>,
          At<T, Name>
        > extends true
          ? unknown
          : Mismatch<At<Shape<F, S>, Name>, At<T, Name>>;
      };
