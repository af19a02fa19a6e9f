import {
  ProtocolError,
  ProtocolErrorCode,
  ResourceNotFoundError,
} from "@modelcontextprotocol/server";
import { ToolError } from "../common/errors.js";
import { nearest } from "../text/nearest.js";
import { quote } from "../text/wording.js";

/**
 * Converts an error for a request other than a tool call, since only tool results can carry one.
 */
export function asProtocolError(cause: unknown, uri?: string): ProtocolError {
  if (cause instanceof ProtocolError) return cause;
  if (!(cause instanceof ToolError)) throw cause;
  const { code, message } = cause;
  const text = `${code}: ${message}`;
  if (code === "not_found" && uri !== undefined) return new ResourceNotFoundError(uri, text);
  const isServerError = code === "internal" || code === "unavailable";
  return new ProtocolError(
    isServerError ? ProtocolErrorCode.InternalError : ProtocolErrorCode.InvalidParams,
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
