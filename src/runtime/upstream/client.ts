import { isUtf8 } from "node:buffer";
import { setTimeout as sleep } from "node:timers/promises";
import { TextDecoder } from "@exodus/bytes/encoding.js";
import { ToolError } from "../common/errors.js";
import type { StoreOptions } from "../store/options.js";
import { mapFields } from "../values/field.js";
import { imageTypeOf } from "../values/image.js";
import { type Json, parseJsonKeepingDigits, type Values } from "../values/json.js";
import { type Api, type Endpoint, endpointOf } from "./api.js";
import { exchange, type ExchangeResult } from "./exchange.js";
import { networkError, statusError, retryAfterMs } from "./failures.js";
import { type Operation, type Reply, type Requests, safeMethods } from "./operation.js";
import { buildRequest } from "./request.js";

const transientStatuses = [408, 429, 502, 503, 504];
const backoffMs = [200, 800];

/**
 * If the API asks for a longer wait, the caller gets an error and can do something else in the
 * meantime.
 */
const maxWaitMs = 5000;

/** Reads the APIs' settings now, so that a missing one stops the start. */
export function openApis(
  apis: { readonly [name: string]: Api },
  { standIn }: StoreOptions,
): (signal: AbortSignal) => Requests {
  const endpoints = mapFields(apis, (api, name) => endpointOf(name, api, standIn));
  return (signal) => {
    const sender = (isWrite: boolean) => async (operation: Operation, input: Values) => {
      const endpoint = endpoints[operation.api];
      if (!endpoint) throw new Error(`There is no API ${operation.api}`);
      return send(endpoint, operation, input, isWrite, signal);
    };
    return { query: sender(false), execute: sender(true) };
  };
}

async function send(
  endpoint: Endpoint,
  operation: Operation,
  input: Values,
  isWrite: boolean,
  signal: AbortSignal,
): Promise<Reply> {
  const request = buildRequest(endpoint, operation, input);
  const waits = !isWrite && safeMethods.includes(operation.method) ? [...backoffMs] : [];
  for (;;) {
    const backoff = waits.shift();
    const result = await exchange(endpoint, request, isWrite, signal).catch((error: unknown) => {
      signal.throwIfAborted();
      if (error instanceof ToolError) throw error;
      if (backoff === undefined) throw networkError(error, isWrite);
    });
    if (result?.response.ok) {
      const value = valueOf(result, endpoint);
      const isImage = imageTypeOf(result.bytes.toString("base64", 0, 12)) !== undefined;
      return {
        ...(value !== undefined && { value }),
        ...(isImage && { image: result.bytes.toString("base64") }),
        wasWrite: isWrite,
      };
    }
    const wait = (result && retryAfterMs(result.response)) ?? backoff ?? 0;
    if (
      result &&
      (backoff === undefined ||
        wait > maxWaitMs ||
        !transientStatuses.includes(result.response.status))
    )
      throw statusError(result.response, endpoint.redact(textOf(result) ?? "", true), isWrite);
    await sleep(wait, undefined, { signal });
  }
}

function textOf({ response, bytes }: ExchangeResult): string | undefined {
  const [, charset] =
    /charset="?(utf-\d+|iso-8859-\d|windows-125\d|koi8-r|shift_jis|euc-\w\w|gbk|big5)/i.exec(
      response.headers.get("content-type") ?? "",
    ) ?? [];
  return charset !== undefined || isUtf8(bytes)
    ? new TextDecoder(charset).decode(bytes)
    : undefined;
}

/**
 * Returns the body as JSON if it parses, whatever its content type. Otherwise returns its text, or
 * its size if it is binary.
 */
function valueOf(result: ExchangeResult, endpoint: Endpoint): Json | undefined {
  const text = textOf(result);
  if (text === undefined) return { bytes: result.bytes.length };
  const shown = endpoint.redact(text, false);
  const parsed = parseJsonKeepingDigits(shown);
  return parsed !== undefined || shown.trim() === "" ? parsed : shown;
}
