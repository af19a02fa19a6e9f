import { sql } from "kysely";
import type { Sql, SqlValue } from "../../query/database.js";
import type { IndexRanges, UnmanagedColumn } from "../../query/unmanaged-column.js";
import { bytesOfUuid, coerce } from "../../unmanaged/coerce.js";
import type { DescribedColumn } from "../../unmanaged/columns.js";
import { isTextual } from "../../unmanaged/emptiness.js";
import { lossTest, type Precision } from "../../unmanaged/precision.js";
import { type Field, isBinary, isComparable, isNumeric, isTemporal } from "../../values/field.js";
import { type Json, textOf as jsonText } from "../../values/json.js";
import { inSessionZone } from "./dialect.js";
import { encode } from "./encode.js";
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
  /** How many decimal places its times or numbers have, if that is fixed. */
  readonly places: number | undefined;
  /** Its whole type, such as `enum('a','b')`. */
  readonly declared: string;
  readonly isInKey: boolean;
  readonly isSoleKey: boolean;
  readonly indexes: UnmanagedColumn["indexes"];
}

interface Context {
  readonly server: Server;
  readonly table: string;
  /** The column that this one refers to, if any. */
  readonly key: { readonly table: string; readonly column: Column } | undefined;
  /** Some of its readable values. */
  readonly samples: readonly string[];
}

type Reader = Omit<UnmanagedColumn, "type" | "isNullable" | "indexes" | "encode">;

const toBytes = (uuid: Sql) => sql`unhex(replace(${uuid}, '-', ''))`;

const asStored = (column: Sql) => column;

const holdsText = ({ type }: Column) => /char$|text$|^enum$/.test(type);

/** A text in the character set and the collation of a column. Characters that it lacks become `?`. */
function likeColumn({ collation }: Column, text: Sql): Sql {
  if (!collation) return text;
  return sql`(convert(${text} using ${sql.raw(collation.charset)}) collate ${sql.raw(collation.name)})`;
}

/**
 * Nearly every collation ignores case, accents and final spaces, and few owners have chosen that. So
 * the column's own equality only finds the rows in its index, and an exact one decides.
 */
function textReader(field: Field, column: Column, { key, server, table }: Context): Reader {
  const { column: keyColumn = column, table: keyTable = table } = key ?? {};
  const normalize = (it: Sql) => normalized(field, it, { server, type: column.type });
  const operand = (bound: Sql) => likeColumn(keyColumn, bound);
  const isLikeKey = column.collation?.name === keyColumn.collation?.name;
  const collated = isLikeKey ? asStored : operand;
  // A reference stands for the key that the collation finds for it, however it is spelled itself.
  const own = sql.id("_mcpgen_key", keyColumn.name);
  const referredKey = (it: Sql) =>
    key
      ? sql`coalesce((select ${normalize(own)} from ${sql.id(keyTable)} as _mcpgen_key where ${own} = ${collated(it)} limit 1), ${normalize(it)})`
      : normalize(it);
  // A UUID is the same in either case.
  const spellings = (values: readonly SqlValue[]) =>
    field.type === "uuid" ? values.flatMap((it) => [it, String(it).toUpperCase()]) : values;
  const listOf = (values: readonly SqlValue[], change: (value: Sql) => Sql) =>
    sql.join(values.map((it) => change(sql.val(it))));
  const isOneOf: Reader["isOneOf"] = (it, values) =>
    sql`(${collated(it)} in (${listOf(spellings(values), operand)}) and ${referredKey(it)} in (${listOf(values, (value) => exactText(server, value))}))`;
  // An enum sorts by its place in a list and compares as a text, so no range of its index is of use.
  if (column.type === "enum")
    return {
      isDirect: false,
      normalize,
      selected: normalize,
      operand: (it) => exactText(server, it),
      isOneOf,
    };
  const isIdentity = key !== undefined || column.isSoleKey;
  return {
    isDirect: true,
    normalize,
    selected: asStored,
    operand,
    collated,
    joined: {
      value: collated,
      collation: String(keyColumn.collation?.name),
      keyOf: isIdentity ? keyTable : undefined,
    },
    isOneOf,
  };
}

/** Any number but 0 and 1 is unreadable, and an index has those at its ends. */
function flagReader(normalize: Reader["normalize"]): Reader {
  const isOutlier = (it: Sql) => sql`(${it} < 0 or ${it} > 1)`;
  return {
    isDirect: true,
    normalize,
    selected: asStored,
    isEmpty: (it) => sql`(${it} is null or ${isOutlier(it)})`,
    isUnreadable: (it) => sql`(${isOutlier(it)} is true)`,
    isOutlier,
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

function readerFor(field: Field, column: Column, context: Context): Reader {
  const [{ type }, { server, key }] = [column, context];
  const source = { server, type };
  const normalize = (it: Sql) => normalized(field, it, source);
  const isScalar = !field.list;
  if (
    isScalar &&
    (isTextual(field) || field.type === "uuid") &&
    holdsText(column) &&
    holdsText(key?.column ?? column)
  )
    return textReader(field, column, context);
  if (isScalar && field.type === "boolean" && type.endsWith("int")) return flagReader(normalize);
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
    selected: type === "float" ? (it) => textOf(it, source) : asStored,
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

function precisionOf({ type, places }: Column): Precision | undefined {
  if (type === "date") return { of: "day" };
  if (type.includes("time")) return { of: "time", places: places ?? 0 };
  if (places !== undefined || type === "year") return { of: "number", places: places ?? 0 };
  if (type === "float") return { of: "float", round: Math.fround };
  return type === "double" ? { of: "float", round: Number } : undefined;
}

export function adaptColumn(
  field: Field,
  column: Column,
  context: Context,
): Omit<UnmanagedColumn, "isNullable"> {
  const reader = readerFor(field, column, context);
  const hasRanges = !reader.isDirect && !field.list && isTemporal(field) && isTimeType(column.type);
  return {
    ...reader,
    type: column.type,
    indexes: column.indexes,
    ranges:
      hasRanges && column.indexes?.some((it) => it.length === 0) ? timeRanges(field) : undefined,
    loses: lossTest(field, precisionOf(column), context.samples[0]),
    encode: (value) => encode(field, column, value, context.samples[0]),
  };
}
