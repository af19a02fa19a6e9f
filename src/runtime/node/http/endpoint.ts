import type { IncomingMessage, ServerResponse } from "node:http";
import { Readable } from "node:stream";
import { toNodeHandler } from "@modelcontextprotocol/node";
import { messageOf } from "../../common/errors.js";
import { log } from "../../common/log.js";
import type { Gate } from "../../transports/gate.js";
import type { guard } from "../../transports/guard.js";
import type { FullHandler } from "../../transports/http.js";
import { longestMessage } from "../../transports/messages.js";
import { Shortcut } from "./shortcut.js";

const onerror = (cause: unknown) => log.warn("A request failed", { cause: messageOf(cause) });

/** Finds out whose a request is, and leads it to the shortcut or else to the full handler. */
export function endpoint<Store extends object>(
  handler: FullHandler<Store>,
  shortcut: Shortcut,
  gate: Gate<Store>,
  refusalOf: ReturnType<typeof guard>,
): (request: IncomingMessage, response: ServerResponse, path: string) => void {
  async function answer(request: IncomingMessage, response: ServerResponse, url: string) {
    const { headers, method = "GET" } = request;
    const isAllowed = refusalOf(headers.host, headers.origin) === undefined;
    const verdict = isAllowed ? await gate.check(headers.authorization) : undefined;
    const fully = (body: Readable) =>
      toNodeHandler(
        { fetch: (whole) => handler.fetchAs(verdict, whole) },
        { maxRequestBodySize: longestMessage, onerror },
      )(Object.assign(body, { method, url, headers }), response);
    // The SDK reads all of a body before the handler can refuse it, so a stranger's is left out.
    if (!verdict || !("callerContext" in verdict)) return fully(Readable.from([]));
    if (url !== "/mcp" || !Shortcut.mayTake(request)) return fully(request);
    const body = await bodyOf(request);
    if (!(await shortcut.take(verdict.callerContext, headers, body, response)))
      await fully(Readable.from([body]));
  }
  return (request, response, path) =>
    void answer(request, response, path).catch((cause: unknown) => {
      onerror(cause);
      response.destroy();
    });
}

/** Never settles for a client that has hung up. */
function bodyOf(request: IncomingMessage): Promise<Buffer> {
  const chunks: Buffer[] = [];
  return new Promise((resolve) =>
    request
      .on("data", (chunk: Buffer) => chunks.push(chunk))
      .on("end", () => resolve(Buffer.concat(chunks))),
  );
}
