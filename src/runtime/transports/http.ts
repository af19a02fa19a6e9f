import { setImmediate as nextTurn } from "node:timers/promises";
import {
  createMcpHandler,
  isInitializeRequest,
  isJsonContentType,
  isLegacyRequest,
  ProtocolErrorCode,
  readRequestBody,
} from "@modelcontextprotocol/server";
import { mcpServer } from "../server/server.js";
import type { ServerOptions, Service } from "../server/service.js";
import { guard, type GuardOptions, isNamed } from "./guard.js";
import { listen } from "./listen.js";
import { longestMessage } from "./messages.js";
import { errorResponse, untilEnded } from "./responses.js";
import { type SessionOptions, Sessions } from "./sessions.js";

export type HttpOptions = ServerOptions & GuardOptions & SessionOptions;

/** Streamable HTTP at whatever path it is mounted on. */
export interface HttpHandler {
  /** `parsedBody` is for a framework that has read the body already. */
  readonly fetch: (request: Request, options?: { parsedBody?: unknown }) => Promise<Response>;
  /** Finishes the calls in flight, and ends all sessions and streams. */
  readonly close: () => Promise<void>;
}

export function httpHandler<Store extends object>(
  service: Service<Store>,
  options: HttpOptions = {},
): HttpHandler {
  const refusalOf = guard(options);
  const sessions = new Sessions(() => mcpServer(service), options);
  // It serves the revision without sessions, and an older client's single request without one.
  const stateless = createMcpHandler(() => mcpServer(service, false));
  const tell = (uri: string) => stateless.notify.resourceUpdated(uri);
  let isClosing = false;

  async function route(request: Request, parsedBody: unknown): Promise<Response> {
    if (await isLegacyRequest(request, parsedBody)) {
      const id = request.headers.get("mcp-session-id");
      if (isInitializeRequest(parsedBody)) return sessions.start(request, parsedBody);
      return id === null
        ? stateless.fetch(request, { parsedBody })
        : sessions.handle(id, request, parsedBody);
    }
    const listening = listen(service, parsedBody, tell);
    if (listening && "refusal" in listening) return Response.json(listening.refusal);
    const response = await stateless.fetch(request, { parsedBody });
    return listening ? untilEnded(response, request, listening.stop) : response;
  }

  async function answer(request: Request, parsedBody: unknown): Promise<Response> {
    const { headers, method } = request;
    if (method === "OPTIONS") {
      const allowed = headers.get("access-control-request-headers") ?? "";
      return new Response(null, {
        status: 204,
        headers: {
          "access-control-allow-methods": "GET, POST, DELETE",
          "access-control-allow-headers": allowed,
        },
      });
    }
    if (isClosing) return errorResponse(503, -32000, "The server is stopping.");
    if (method !== "POST") return route(request, undefined);
    if (!isJsonContentType(headers.get("content-type")))
      return errorResponse(415, -32000, "The Content-Type must be application/json.");
    const body = parsedBody === undefined ? await jsonBody(request) : { json: parsedBody };
    return body instanceof Response ? body : route(request, body.json);
  }

  return {
    async fetch(request, { parsedBody } = {}) {
      const origin = request.headers.get("origin");
      const refusal = refusalOf(request.headers.get("host") ?? new URL(request.url).host, origin);
      if (refusal !== undefined) return errorResponse(403, -32000, refusal);
      const response = await answer(request, parsedBody);
      // A page on another local port passes the guard, but a browser lets it in only if it is named.
      if (origin && isNamed(origin, options.allowedOrigins)) {
        response.headers.set("access-control-allow-origin", origin);
        response.headers.set("access-control-expose-headers", "mcp-session-id");
        response.headers.append("vary", "origin");
      }
      return response;
    },
    async close() {
      isClosing = true;
      await service.idle();
      // The last results are on their way into their responses.
      await nextTurn();
      await Promise.all([stateless.close(), sessions.close()]);
    },
  };
}

async function jsonBody(request: Request): Promise<{ json: unknown } | Response> {
  try {
    const body = await readRequestBody(request, longestMessage);
    return body.tooLarge
      ? errorResponse(413, -32000, `A body may have at most ${longestMessage} bytes.`)
      : { json: JSON.parse(body.text) };
  } catch {
    return errorResponse(400, ProtocolErrorCode.ParseError, "The body is not valid JSON.");
  }
}
