import {
  type Column,
  type Unreadable,
  unreadableBecause,
} from "../../../database/catalog/catalog.js";
import { integerTypeOf, textTypeOf } from "../../../database/catalog/lengths.js";
import { orderedDateShape } from "../../../database/catalog/values.js";
import { identifier } from "../../../runtime/schema/layout.js";
import { uuidBytes } from "../../../runtime/unmanaged/coerce.js";
import type { CatalogContext } from "./queries.js";

const maxRows = 10_000;
const maxExamples = 1000;

/**
 * Chooses between `text` and `string`, and between `bigint` and `integer`, from sample rows and the
 * key's minimum and maximum. In a key or among the `referring` columns, 16 bytes are a `uuid`.
 */
export async function withSizes(
  { read, schema }: CatalogContext,
  table: string,
  columns: readonly Column[],
  key: readonly string[],
  referring: readonly string[],
): Promise<Column[] | Unreadable> {
  const source = `${identifier(schema)}.${identifier(table)}`;
  const sizes = columns.map(({ name, shape: { type, list } }) => {
    if (type === "bytes" && (key.includes(name) || referring.includes(name)))
      return `nullif(bool_and(length(${identifier(name)}) = ${uuidBytes}), false)::int`;
    if (list || (type !== "string" && type !== "bigint")) return "null";
    if (type === "string") return `max(length(${identifier(name)}::text))`;
    const ends = `greatest(max(${identifier(name)})::numeric, -1 - min(${identifier(name)})::numeric)`;
    return name === key[0] ? `(select ${ends} from ${source})` : ends;
  });
  const examples = columns.map(({ name, shape: { type, list } }) => {
    const text = `${identifier(name)}::text`;
    return type === "string" && !list
      ? `to_json((array_agg(${text}) filter (where length(${text}) < 100))[1:${maxExamples}])`
      : "null";
  });
  const names = columns.map(({ name }) => identifier(name)).join();
  await read("savepoint sizes");
  try {
    const [row] = await read<{ sizes: (string | null)[]; examples: (string[] | null)[] }>(
      `select count(*), array[${sizes.join()}]::text[] as sizes, array[${examples.join()}]::json[] as examples
      from (select ${names} from ${source} limit ${maxRows}) as sample`,
    );
    return columns.map((column, at) => {
      const values = [...new Set(row?.examples[at])];
      const it = withSize({ ...column, values }, row?.sizes[at] ?? undefined);
      const isText = it.shape.type === "string" && !it.shape.list && !key.includes(it.name);
      return { ...it, shape: (isText && orderedDateShape(it)) || it.shape };
    });
  } catch (error) {
    return unreadableBecause(error);
  } finally {
    // This also releases the table's lock.
    await read("rollback to savepoint sizes; release savepoint sizes");
  }
}

function withSize(column: Column, size: string | undefined): Column {
  const { name, shape } = column;
  if (shape.list) return column;
  if (shape.type === "bytes") return size ? { ...column, shape: { type: "uuid" } } : column;
  if (shape.type === "string") {
    const type = textTypeOf(name, size === undefined ? size : Number(size), shape.maxLength);
    return shape.choices ? column : { ...column, shape: { ...shape, type } };
  }

  if (shape.type !== "bigint") return column;
  return { ...column, shape: { type: integerTypeOf(column, size) }, values: size ? [size] : [] };
}
