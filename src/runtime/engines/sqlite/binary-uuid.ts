import { sql } from "kysely";
import type { Database, Sql } from "../../query/database.js";
import type { UnmanagedColumn } from "../../query/unmanaged-column.js";
import { bytesOfUuid, uuidBytes } from "../../unmanaged/coerce.js";
import type { DescribedColumn } from "../../unmanaged/columns.js";

/** Whether a column keeps UUIDs as bytes. Its first value decides, or else its declared type. */
export async function holdsBinaryUuids(
  database: Database,
  table: string,
  { name, type }: DescribedColumn,
): Promise<boolean> {
  const column = sql.id(table, name);
  const [first] = await database.query(
    sql`select ${isUuid(column)} from ${sql.id(table)} where ${column} is not null limit 1`,
  );
  return first ? Number(first[0]) === 1 : /blob|binary/i.test(type);
}

const isUuid = (column: Sql) =>
  sql`(typeof(${column}) = 'blob' and length(${column}) = ${sql.lit(uuidBytes)})`;

const toBytes = (uuid: Sql) => sql`unhex(${uuid}, '-')`;

/** An operand becomes bytes too, so that the column's indexes serve it. */
export const binaryUuids: Omit<UnmanagedColumn, "type" | "isNullable" | "indexes"> = {
  isDirect: true,
  normalize: (column) =>
    sql`(case when ${isUuid(column)} then coerce('uuid', null, ${column}) end)`,
  selected: (column) => column,
  isUnreadable: (column) => sql`(${column} is not null and not ${isUuid(column)})`,
  operand: toBytes,
  toBytes,
  encode: (value) => sql.val(bytesOfUuid(value)),
};
