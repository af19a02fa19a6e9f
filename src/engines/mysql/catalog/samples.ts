import { sql } from "kysely";
import type { Column } from "../../../database/catalog/catalog.js";
import { integerTypeOf, textTypeOf } from "../../../database/catalog/lengths.js";
import { orderedDateShape } from "../../../database/catalog/values.js";
import type { Sql, SqlValue } from "../../../runtime/query/database.js";
import { isTemporal } from "../../../runtime/values/field.js";

const maxRows = 10_000;
const maxExampleRows = 1000;

/** Returns SQL for what the declared type does not tell: a length, a magnitude, or whether any value is irregular. */
function measureOf({ name, shape }: Column, table: string, key: readonly string[]): Sql {
  const column = sql.id(name);
  if (shape.type === "string") return sql`max(char_length(${column}))`;
  if (isTemporal(shape))
    return sql`max(year(${column}) + month(${column}) + dayofmonth(${column}) = 0)`;
  if (shape.type === "boolean") return sql`max(${column} + 0 not in (0, 1))`;
  if (shape.type !== "bigint") return sql`null`;
  const ends = sql`greatest(cast(max(${column}) as decimal(20)), -1 - cast(min(${column}) as decimal(20)))`;
  return name === key[0] ? sql`(select ${ends} from ${sql.id(table)})` : ends;
}

/** Refines the columns' shapes from sample rows, and from the key's least and greatest value. */
export async function withSamples(
  read: (statement: Sql) => Promise<SqlValue[][]>,
  table: string,
  columns: readonly Column[],
  key: readonly string[],
): Promise<Column[]> {
  const sample = (count: number) =>
    sql`(select ${sql.join(columns.map(({ name }) => sql.id(name)))} from ${sql.id(table)} limit ${count}) as sample`;
  const [[, ...measures] = []] = await read(
    sql`select count(*), ${sql.join(columns.map((it) => measureOf(it, table, key)))} from ${sample(maxRows)}`,
  );
  const texts = columns.map(({ name, shape }) =>
    shape.type === "string"
      ? sql`if(char_length(${sql.id(name)}) < 100, cast(${sql.id(name)} as char), null)`
      : sql`null`,
  );
  const examples = await read(sql`select ${sql.join(texts)} from ${sample(maxExampleRows)}`);
  return columns.map((column, at) => {
    const values = [...new Set(examples.flatMap((row) => row[at] ?? []))];
    const it = withMeasure({ ...column, values }, measures[at] ?? undefined);
    const isText = it.shape.type === "string" && !key.includes(it.name);
    return { ...it, shape: (isText && orderedDateShape(it)) || it.shape };
  });
}

function withMeasure(column: Column, measure: SqlValue | undefined): Column {
  const { name, shape } = column;
  const size = measure === undefined ? undefined : BigInt(String(measure));
  if (shape.type === "string" && !shape.choices)
    return {
      ...column,
      shape: {
        ...shape,
        type: textTypeOf(name, size === undefined ? size : Number(size), shape.maxLength),
      },
    };
  // A date of zeros is read as a missing value, like a blank string.
  if (isTemporal(shape) && size) return { ...column, values: [""] };
  // A `tinyint(1)` holds any small number, and some owners use that.
  if (shape.type === "boolean" && size) return { ...column, shape: { type: "integer" } };
  if (shape.type !== "bigint") return column;
  if (size !== undefined && size >= 2n ** 63n)
    return { ...column, shape: { type: "decimal", scale: 0 } };

  return {
    ...column,
    shape: { type: integerTypeOf(column, size) },
    values: size === undefined ? [] : [String(size)],
  };
}
