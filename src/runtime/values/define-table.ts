import type { Fields } from "./field.js";
import type { MatchingFields, Mismatch } from "./inferred.js";
import type { Table, TableOf } from "./table.js";

type Group = readonly string[];

/** Each group of fields that identifies a record, as an object. */
type KeysOf<Row, Groups> = Groups extends readonly [string, ...string[]]
  ? Required<Pick<Row, Groups[number] & keyof Row>>
  : never;

type MatchingKey<Declared, Key> = [Declared, Key] extends [Key, Declared]
  ? unknown
  : Mismatch<Declared, Key>;

interface TableDefinition<
  Row,
  Key,
  F extends Fields,
  Primary extends Group,
  Unique extends Group,
> extends Table {
  readonly fields: F & NoInfer<MatchingFields<F, Row, "stored">>;
  readonly key: Primary & NoInfer<MatchingKey<KeysOf<Row, Primary | Unique>, Key>>;
  readonly unique?: readonly Unique[];
}

/** Compiles only if the table agrees with the record and key types of the constant that it is assigned to. */
export function defineTable<
  Row,
  Key,
  const F extends Fields,
  const Primary extends Group,
  const Unique extends Group = never,
>(table: TableDefinition<Row, Key, F, Primary, Unique>): TableOf<Row, Key> {
  return table;
}
