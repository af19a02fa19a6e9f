import { sql } from "kysely";
import { toColumn } from "../../query/codec.js";
import type { Sql, SqlValue } from "../../query/database.js";
import type { IndexRanges, UnmanagedColumn } from "../../query/unmanaged-column.js";
import { bytesOfUuid, coerce } from "../../unmanaged/coerce.js";
import type { DescribedColumn } from "../../unmanaged/columns.js";
import { isTextual } from "../../unmanaged/emptiness.js";
import { formatLike } from "../../unmanaged/stored-format.js";
import { type Field, isBinary, isComparable, isNumeric, isTemporal } from "../../values/field.js";
import { type Json, textOf as jsonText } from "../../values/json.js";
import { inSessionZone } from "./dialect.js";
import {
  isBinaryType,
  isExactNumber,
  isRealDate,
  isTimeType,
  normalized,
  textOf,
} from "./normalize.js";
import type { Server } from "./server.js";
import { exactText, fromText } from "./values.js";

export interface Column extends DescribedColumn {
  /** Undefined unless it holds texts. */
  readonly collation: { readonly name: string; readonly charset: string } | undefined;
  /** How many decimal places its times have. */
  readonly timePlaces: number;
  readonly indexes: UnmanagedColumn["indexes"];
}

type Reader = Omit<UnmanagedColumn, "type" | "isNullable" | "indexes" | "encode">;

const toBytes = (uuid: Sql) => sql`unhex(replace(${uuid}, '-', ''))`;

const asStored = (column: Sql) => column;

/** An enum sorts by its place in a list and compares as a text, so no range of its index is of use. */
const holdsText = ({ type }: Column) => /char$|text$/.test(type);

/** A text in the character set and the collation of a column. Characters that it lacks become `?`. */
function likeColumn({ collation }: Column, text: Sql): Sql {
  if (!collation) return text;
  return sql`(convert(${text} using ${sql.raw(collation.charset)}) collate ${sql.raw(collation.name)})`;
}

/**
 * Nearly every collation ignores case, accents and final spaces, and few owners have chosen that. So
 * the column's own equality only finds the rows in its index, and an exact one decides.
 */
function textReader(field: Field, column: Column, key: Column, server: Server): Reader {
  const normalize = (it: Sql) => normalized(field, it, { server, type: column.type });
  const isLikeKey = column.collation?.name === key.collation?.name;
  const operand = (bound: Sql) => likeColumn(key, bound);
  const collated = isLikeKey ? asStored : (it: Sql) => likeColumn(key, it);
  const listOf = (values: readonly SqlValue[], change: (value: Sql) => Sql) =>
    sql.join(values.map((it) => change(sql.val(it))));
  // A UUID is the same in either case.
  const cases = (values: readonly SqlValue[]) =>
    field.type === "uuid" ? values.flatMap((it) => [it, String(it).toUpperCase()]) : values;
  return {
    isDirect: true,
    normalize,
    selected: asStored,
    operand,
    collated,
    joined: collated,
    isOneOf: (it, values) =>
      sql`(${collated(it)} in (${listOf(cases(values), operand)}) and ${normalize(it)} in (${listOf(values, (value) => exactText(server, value))}))`,
  };
}

/** A date of zeros means no date. One with only some zeros is unreadable. */
function timeReader(field: Field, { type }: Column): Reader {
  const isZero = (it: Sql) => sql`(year(${it}) + month(${it}) + dayofmonth(${it}) = 0)`;
  const isDirect = (field.type === "date") === (type === "date");
  const normalize = (it: Sql) =>
    sql`(case when ${isRealDate(it)} then ${isDirect ? it : field.type === "date" ? sql`date(${it})` : sql`cast(${it} as datetime(6))`} end)`;
  return {
    isDirect,
    normalize,
    selected: (it) =>
      sql`(case when not ${isZero(it)} then replace(cast(${it} as char), ' ', 'T') end)`,
    isEmpty: (it) => sql`(${isRealDate(it)} is not true)`,
    isUnreadable: (it) => sql`((not ${isRealDate(it)} and not ${isZero(it)}) is true)`,
    extent: isDirect ? (it) => sql`${it} >= '0001-01-01'` : undefined,
    operand: (bound) => {
      const time = fromText("datetime", bound);
      return field.type === "date"
        ? sql`date(${time})`
        : type === "timestamp"
          ? inSessionZone(time)
          : time;
    },
  };
}

/** Handles a column whose time type differs from the field's. All of its values are in order. */
function timeRanges(field: Field): IndexRanges {
  const at = (time: Json, hour: string) =>
    fromText("datetime", sql.val(field.type === "date" ? `${jsonText(time)}T${hour}` : time));
  return {
    window: (column, { low, high }) => [
      ...(low === undefined ? [] : [sql`${column} >= ${at(low, "00:00:00")}`]),
      ...(high === undefined ? [] : [sql`${column} <= ${at(high, "23:59:59.999999")}`]),
    ],
    extent: (column) => sql`${column} >= '0001-01-01'`,
    regular: isRealDate,
    isRegular: () => true,
    coerce: (stored) => coerce(field, stored),
    strays: () => sql`select 1 from dual where false`,
    isAmong: () => sql`false`,
  };
}

function readerFor(field: Field, column: Column, key: Column, server: Server): Reader {
  const { type } = column;
  const source = { server, type };
  const normalize = (it: Sql) => normalized(field, it, source);
  const isScalar = !field.list;
  if (
    isScalar &&
    (isTextual(field) || field.type === "uuid") &&
    holdsText(column) &&
    holdsText(key)
  )
    return textReader(field, column, key, server);
  if (isScalar && isTemporal(field) && isTimeType(type)) return timeReader(field, column);
  const isNumber =
    isNumeric(field) && (isExactNumber(type) || (type === "double" && field.type === "number"));
  if (isScalar && (isNumber || (isBinary(field) && isBinaryType(type))))
    return { isDirect: true, normalize: asStored, selected: asStored };
  if (isTextual(field))
    return {
      isDirect: false,
      normalize,
      selected: normalize,
      operand: (it) => exactText(server, it),
    };
  const isEmpty = (it: Sql) => sql`(${normalize(it)} is null)`;
  const isBytes = isScalar && field.type === "uuid" && isBinaryType(type);
  const isFilled = (it: Sql) =>
    isBytes
      ? sql`${it} is not null`
      : sql`(${textOf(it, source)} not regexp ${field.list ? "^\\s*(?:null)?\\s*$" : "^\\s*$"}) is true`;
  const isNativeUuid = isScalar && field.type === "uuid" && type === "uuid";
  return {
    isDirect: isBytes || isNativeUuid,
    normalize,
    selected: asStored,
    ...(isBytes && { operand: toBytes, toBytes }),
    // MariaDB sorts its own UUIDs by their last part first.
    ...((isBytes || isNativeUuid) && {
      isOneOf: (it, values) =>
        sql`${it} in (${sql.join(values.map((value) => (isBytes ? bytesOfUuid(String(value)) : value)))})`,
    }),
    ...(!isNativeUuid &&
      (field.list || isComparable(field)) && {
        isEmpty,
        isUnreadable: (it) => sql`(${isEmpty(it)} and ${isFilled(it)})`,
      }),
  };
}

function encoder(
  field: Field,
  { type, timePlaces }: Column,
  sample: string | undefined,
): UnmanagedColumn["encode"] {
  return (value) => {
    if (!field.list && field.type === "uuid" && isBinaryType(type))
      return sql.val(bytesOfUuid(value));
    if (field.list || !isTemporal(field) || !isTimeType(type))
      return sql.val(formatLike(sample, field, value));
    // MySQL would round the decimal places that a column lacks, which can make a time in the future.
    const text = String(toColumn(field, value)).replace("Z", "");
    const time = fromText(
      "datetime",
      sql.val(text.slice(0, type === "date" ? 10 : timePlaces === 0 ? 19 : 20 + timePlaces)),
    );
    return type === "timestamp" ? inSessionZone(time) : type === "date" ? sql`date(${time})` : time;
  };
}

/** `key` is the column that this one refers to, if any. `samples` are some of its readable values. */
export function adaptColumn(
  field: Field,
  column: Column,
  {
    key = column,
    server,
    samples,
  }: { key: Column | undefined; server: Server; samples: readonly string[] },
): Omit<UnmanagedColumn, "isNullable"> {
  const reader = readerFor(field, column, key, server);
  const hasRanges = !reader.isDirect && !field.list && isTemporal(field) && isTimeType(column.type);
  return {
    ...reader,
    type: column.type,
    indexes: column.indexes,
    ranges:
      hasRanges && column.indexes?.some((it) => it.length === 0) ? timeRanges(field) : undefined,
    encode: encoder(field, column, samples[0]),
  };
}
