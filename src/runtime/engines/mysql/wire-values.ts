import type { FieldPacket } from "mysql2";
import type { SqlValue } from "../../query/database.js";

// The driver would round numbers and move dates into the process's time zone, so it passes on bytes.

const binaryCharset = 63;

/** The most decimal places that every version keeps. A managed column, and a quotient, has them all. */
export const maxScale = 30;

type Parser = (bytes: Buffer) => SqlValue;

const text: Parser = (bytes) => bytes.toString();

/** An unsigned integer past 63 bits stays a text. */
const integer: Parser = (bytes) => {
  const value = BigInt(bytes.toString());
  return BigInt.asIntN(64, value) === value ? value : String(value);
};

const withoutFinalZeros = (value: string) =>
  value.includes(".") ? value.replace(/\.?0+$/, "") : value;

const time = (bytes: Buffer) => withoutFinalZeros(bytes.toString()).replace(" ", "T");

function instant(bytes: Buffer, offsetSeconds: number): string {
  const local = time(bytes);
  const seconds = Date.parse(`${local.slice(0, 19)}Z`) - offsetSeconds * 1000;
  return offsetSeconds === 0 || Number.isNaN(seconds)
    ? local
    : new Date(seconds).toISOString().slice(0, 19) + local.slice(19);
}

/** `offsetSeconds` is that of the session's time zone. The cases are the protocol's numbers for types. */
export function parserOf(
  { columnType, characterSet, decimals }: FieldPacket,
  offsetSeconds: number,
): Parser {
  switch (columnType ?? 0) {
    case 1:
    case 2:
    case 3:
    case 8:
    case 9:
    case 13:
      return integer;
    case 4:
    case 5:
      return (bytes) => Number(bytes.toString());
    case 0:
    case 246:
      return decimals >= maxScale ? (bytes) => withoutFinalZeros(bytes.toString()) : text;
    case 7:
      return (bytes) => instant(bytes, offsetSeconds);
    case 11:
    case 12:
      return time;
    case 10:
    case 245:
      return text;
    case 16:
      return (bytes) => BigInt(`0x${bytes.toString("hex")}`);
    default:
      return characterSet === binaryCharset ? (bytes) => Buffer.from(bytes) : text;
  }
}
