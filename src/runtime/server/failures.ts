import { randomBytes } from "node:crypto";
import {
  ProtocolError,
  ProtocolErrorCode,
  ResourceNotFoundError,
} from "@modelcontextprotocol/server";
import { ToolError } from "../errors.js";
import { log } from "../log.js";
import { nearest } from "../text/nearest.js";
import { quote } from "../text/wording.js";

/** An unexpected cause may hold SQL, paths or secrets, so the caller gets only a way to find it. */
export function presentable(cause: unknown, details: object): ToolError {
  if (cause instanceof ToolError) return cause;
  const reference = randomBytes(4).toString("hex");
  log.error("A call failed", { ...details, reference, cause });
  return new ToolError(
    "internal",
    `The server failed. Its log has the cause under reference ${reference}.`,
  );
}

/** Only tools have results that can say that they failed. */
export function asProtocolError(cause: unknown, uri?: string): ProtocolError {
  if (cause instanceof ProtocolError) return cause;
  const { code, message } = presentable(cause, { uri });
  const text = `${code}: ${message}`;
  if (code === "not_found" && uri !== undefined) return new ResourceNotFoundError(uri, text);
  const isServers = code === "internal" || code === "unavailable";
  return new ProtocolError(
    isServers ? ProtocolErrorCode.InternalError : ProtocolErrorCode.InvalidParams,
    text,
  );
}

export function unknownName(noun: string, name: string, known: Iterable<string>): ProtocolError {
  const [guess] = nearest(name, known);
  const advice = guess === undefined ? "" : ` Did you mean ${guess}?`;
  return new ProtocolError(
    ProtocolErrorCode.InvalidParams,
    `There is no ${noun} ${quote(name)}.${advice}`,
  );
}
