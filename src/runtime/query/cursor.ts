import { createHash } from "node:crypto";
import { ToolError } from "../common/errors.js";
import { quote } from "../text/wording.js";
import { type Json, parseExactJson, textOf } from "../values/json.js";
import type { SqlValue } from "./database.js";

// A cursor is a checksum followed by the position. The checksum also covers the search that the
// cursor came from, so another search, or a slip in copying, is refused instead of skipping rows.
const checksumBytes = 4;

function checksum(scope: string, position: Buffer): Buffer {
  return createHash("sha256").update(scope).update(position).digest().subarray(0, checksumBytes);
}

export function encodeCursor(scope: string, position: Json[]): string {
  const bytes = Buffer.from(JSON.stringify(position).slice(1, -1));
  return Buffer.concat([checksum(scope, bytes), bytes]).toString("base64url");
}

export function decodeCursor(scope: string, cursor: string, length: number): Json[] {
  const bytes = Buffer.from(cursor, "base64url").subarray(checksumBytes);
  const position = parseExactJson(`[${bytes.toString()}]`);
  const valid = Array.isArray(position) && position.length === length;
  if (valid && encodeCursor(scope, position) === cursor) return position;
  throw new ToolError(
    "invalid_input",
    `cursor: got ${quote(cursor)}; expected a next_cursor from a call with the same filters, query and sort. Leave it out to start over.`,
  );
}

/** Encodes a value that JSON has no type for as a pair of a type name and a text. */
export function positionOf(value: SqlValue): Json {
  if (value instanceof Uint8Array) return ["bytes", Buffer.from(value).toString("base64")];
  if (typeof value === "number" && !Number.isFinite(value)) return ["number", String(value)];
  if (typeof value !== "bigint") return value;
  return Number.isSafeInteger(Number(value)) ? Number(value) : ["bigint", String(value)];
}

export function valueAtPosition(position: Json): NonNullable<SqlValue> {
  if (!Array.isArray(position)) return typeof position === "number" ? position : textOf(position);
  const text = textOf(position[1] ?? "");
  if (position[0] === "bytes") return Buffer.from(text, "base64");
  return /^-?\d{1,19}$/.test(text) ? BigInt.asIntN(64, BigInt(text)) : Number(text);
}
