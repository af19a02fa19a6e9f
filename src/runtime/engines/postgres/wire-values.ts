import pg from "pg";
import type { SqlValue } from "../../query/database.js";

const { BOOL, BYTEA, TIMESTAMP, TIMESTAMPTZ } = pg.types.builtins;

/** The offset is that of the session's zone. Before standard time, offsets had seconds. */
function inUtc(text: string): string {
  const [, day, clock, fraction = "", sign, hours, minutes = 0, seconds = 0] =
    /^(\d{4}-\d\d-\d\d) ([\d:]{8})(\.\d+)?([+-])(\d\d)(?::(\d\d))?(?::(\d\d))?$/.exec(text) ?? [];
  if (day === undefined) return text.replace(" ", "T");
  const offset = (Number(hours) * 60 + Number(minutes)) * 60 + Number(seconds);
  if (offset === 0) return `${day}T${clock}${fraction}Z`;
  const instant = Date.parse(`${day}T${clock}Z`) - (sign === "-" ? -offset : offset) * 1000;
  return new Date(instant).toISOString().replace(".000", fraction);
}

// All other types stay as the text that the server sent, because the driver would round numbers and
// move dates into the process's time zone.
const parsers = new Map<number, (text: string) => SqlValue>([
  [BOOL, (text) => Number(text === "t")],
  [BYTEA, (text) => Buffer.from(text.slice(2), "hex")],
  [TIMESTAMP, (text) => text.replace(" ", "T")],
  [TIMESTAMPTZ, inUtc],
]);

export function parserOf(type: number): (text: string) => SqlValue {
  return parsers.get(type) ?? String;
}

/**
 * Encodes a parameter as text. Raw bytes would be read as the binary form of whatever type is
 * expected.
 */
export function parameterText(value: unknown): string | null {
  if (typeof value === "string") return value;
  if (value === null || value === undefined) return null;
  if (typeof value === "number" || typeof value === "bigint") return String(value);
  if (value instanceof Uint8Array) return `\\x${Buffer.from(value).toString("hex")}`;
  if (!Array.isArray(value)) return JSON.stringify(value);
  const items = value
    .map(parameterText)
    .map((item) => (item === null ? "NULL" : `"${item.replace(/["\\]/g, "\\$&")}"`));
  return `{${items.join()}}`;
}
