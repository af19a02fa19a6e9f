import type { IncomingMessage, ServerResponse } from "node:http";
import { Readable } from "node:stream";
import { setImmediate } from "node:timers/promises";
import { toNodeHandler } from "@modelcontextprotocol/node";
import { messageOf } from "../../common/errors.js";
import { log } from "../../common/log.js";
import type { AuthGate } from "../../transports/auth-gate.js";
import type { hostGuard } from "../../transports/host-guard.js";
import type { FullHandler } from "../../transports/http.js";
import { maxMessageLength } from "../../transports/messages.js";
import { FastPath } from "./fast-path.js";

const onerror = (cause: unknown) => log.warn("A request failed", { cause: messageOf(cause) });

/** Authenticates a request, and routes it to the fast path or else to the full handler. */
export function endpoint<Store extends object>(
  handler: FullHandler<Store>,
  fastPath: FastPath<Store>,
  gate: AuthGate<Store>,
  refusalOf: ReturnType<typeof hostGuard>,
): (request: IncomingMessage, response: ServerResponse, path: string) => void {
  let batch: Promise<void> | undefined;
  async function answer(request: IncomingMessage, response: ServerResponse, url: string) {
    // Requests that arrive in one turn of the event loop start together, in their order. Each step
    // then runs for all of them in a row, and their replies leave in a burst, which costs much less.
    await (batch ??= setImmediate().finally(() => (batch = undefined)));
    const { headers, method = "GET" } = request;
    const isAllowed = refusalOf(headers.host, headers.origin) === undefined;
    const authResult = isAllowed ? await gate.check(headers.authorization) : undefined;
    const useFullHandler = (body: Readable) =>
      toNodeHandler(
        { fetch: (fetchRequest) => handler.fetchAs(authResult, fetchRequest) },
        { maxRequestBodySize: maxMessageLength, onerror },
      )(Object.assign(body, { method, url, headers }), response);
    // The SDK reads the whole body before the handler can refuse it, so the body of a refused
    // request is not passed on.
    if (!authResult || !("callerContext" in authResult)) return useFullHandler(Readable.from([]));
    if (url !== "/mcp" || !FastPath.canHandle(request)) return useFullHandler(request);
    const body = await bodyOf(request);
    if (!(await fastPath.tryHandle(authResult.callerContext, headers, body, response)))
      await useFullHandler(Readable.from([body]));
  }
  return (request, response, path) =>
    void answer(request, response, path).catch((cause: unknown) => {
      onerror(cause);
      response.destroy();
    });
}

/** The promise never settles if the client disconnects. */
function bodyOf(request: IncomingMessage): Promise<Buffer> {
  const chunks: Buffer[] = [];
  return new Promise((resolve) =>
    request
      .on("data", (chunk: Buffer) => chunks.push(chunk))
      .on("end", () => resolve(Buffer.concat(chunks))),
  );
}
