import { setImmediate as nextTurn } from "node:timers/promises";
import {
  type AuthInfo,
  createMcpHandler,
  isInitializeRequest,
  isJsonContentType,
  isLegacyRequest,
  ProtocolErrorCode,
  readRequestBody,
} from "@modelcontextprotocol/server";
import type { Authenticate } from "../access/app-login.js";
import type { CallerContext } from "../server/caller-context.js";
import { ConnectedCaller } from "../server/connected-caller.js";
import type { ServerOptions } from "../server/definition.js";
import { mcpServer } from "../server/server.js";
import type { Service } from "../server/service.js";
import { isObject } from "../values/json.js";
import { type AuthenticatedCaller, AuthGate, metadataPath, type AuthResult } from "./auth-gate.js";
import { hostGuard, type GuardOptions, isListedOrigin } from "./host-guard.js";
import { SubscriptionStreams } from "./http-subscriptions.js";
import { maxMessageLength } from "./messages.js";
import { needsSession } from "./needs-session.js";
import { errorResponse } from "./responses.js";
import { defaultMaxSessions, type SessionOptions, Sessions } from "./sessions.js";

export type HttpOptions = ServerOptions & GuardOptions & SessionOptions;

export interface HandlerOptions extends HttpOptions {
  /** The application's own login, which takes the place of the spec's `keys` and `jwt`. */
  readonly authenticate?: Authenticate | undefined;
}

/** Streamable HTTP at whatever path it is mounted on. */
export interface HttpHandler {
  /** `parsedBody` is for a framework that has read the body already. */
  readonly fetch: (request: Request, options?: { parsedBody?: unknown }) => Promise<Response>;
  /** Finishes the calls in flight, and ends all sessions and streams. */
  readonly close: () => Promise<void>;
}

export interface FullHandler<Store extends object> extends HttpHandler {
  /** Like `fetch`, for a request whose token may have been checked already. */
  readonly fetchAs: (
    authResult: AuthResult<Store> | undefined,
    request: Request,
  ) => Promise<Response>;
}

const stopping = () => errorResponse(503, -32000, "The server is stopping.");

export function httpHandler<Store extends object>(
  service: Service<Store>,
  options: HandlerOptions = {},
  gate = new AuthGate(service, options.authenticate),
  sessions = new Sessions<Store>(options),
): FullHandler<Store> {
  const refusalOf = hostGuard(options);
  const streams = new SubscriptionStreams(options.maxSessions ?? defaultMaxSessions);
  const callerContexts = new WeakMap<AuthInfo, CallerContext<Store>>();
  // This handler serves the sessionless protocol revision, and older clients' requests that have no
  // session.
  const stateless = createMcpHandler(({ authInfo }) => {
    const callerContext = authInfo && callerContexts.get(authInfo);
    if (!callerContext) throw new Error("A request bypassed authentication");
    return mcpServer(new ConnectedCaller(callerContext), { canNotify: false });
  });
  let isClosing = false;

  async function route(
    caller: AuthenticatedCaller<Store>,
    request: Request,
    parsedBody: unknown,
  ): Promise<Response> {
    // Shutdown may have begun while the token was checked or the body was read.
    if (isClosing) return stopping();
    const { callerContext } = caller;
    const stepUp = gate.stepUp(caller, parsedBody);
    if (stepUp) return gate.refuse(stepUp, () => publicUrl(request));
    // The SDK passes this object to its handlers, which use it only to look up the caller's
    // context.
    const authInfo = { token: "", clientId: "", scopes: [] };
    callerContexts.set(authInfo, callerContext);
    const given = { parsedBody, authInfo };
    if (await isLegacyRequest(request, parsedBody)) {
      const sessionRequest = {
        ...caller,
        request,
        options: given,
      };
      if (isInitializeRequest(parsedBody)) return sessions.start(sessionRequest, callerContexts);
      const id = request.headers.get("mcp-session-id");
      // Any replica can serve a request that does not need its session. Other requests get 404 from
      // the wrong replica.
      if (
        id !== null &&
        (!sessions.isOnOtherReplica(id) || needsSession(callerContext, request, parsedBody))
      )
        return sessions.handle(id, sessionRequest);
    } else if (isObject(parsedBody) && parsedBody["method"] === "subscriptions/listen") {
      return streams.open(caller, request, parsedBody);
    }
    return stateless.fetch(request, given);
  }

  async function answer(
    authResult: AuthResult<Store> | undefined,
    request: Request,
    parsedBody: unknown,
  ): Promise<Response> {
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
    if (isClosing) return stopping();
    if (request.url.includes(metadataPath)) return gate.metadata(publicUrl(request));
    const caller = authResult ?? (await gate.checkRequest(request));
    if (!("callerContext" in caller)) return gate.refuse(caller, () => publicUrl(request));
    if (method !== "POST") return route(caller, request, undefined);
    if (!isJsonContentType(headers.get("content-type")))
      return errorResponse(415, -32000, "The Content-Type must be application/json.");
    const body = parsedBody === undefined ? await jsonBody(request) : { json: parsedBody };
    return body instanceof Response ? body : route(caller, request, body.json);
  }

  async function fetchAs(
    authResult: AuthResult<Store> | undefined,
    request: Request,
    parsedBody?: unknown,
  ): Promise<Response> {
    const origin = request.headers.get("origin");
    const refusal = refusalOf(request.headers.get("host") ?? new URL(request.url).host, origin);
    if (refusal !== undefined) return errorResponse(403, -32000, refusal);
    const response = await answer(authResult, request, parsedBody);
    // A page on another local port passes the guard, but gets CORS headers only if its origin is
    // listed.
    if (origin && isListedOrigin(origin, options.allowedOrigins)) {
      response.headers.set("access-control-allow-origin", origin);
      response.headers.set("access-control-expose-headers", "mcp-session-id, www-authenticate");
      response.headers.append("vary", "origin");
    }
    return response;
  }

  return {
    fetch: (request, { parsedBody } = {}) => fetchAs(undefined, request, parsedBody),
    fetchAs,
    async close() {
      isClosing = true;
      await service.idle();
      // The last results still have to be written to their responses.
      await nextTurn();
      await Promise.all([stateless.close(), sessions.close(), streams.close()]);
    },
  };
}

/** A proxy that terminates TLS reports the original scheme in a header. */
function publicUrl({ url, headers }: Request): URL {
  return new URL(
    headers.get("x-forwarded-proto") === "https" ? url.replace(/^http:/, "https:") : url,
  );
}

async function jsonBody(request: Request): Promise<{ json: unknown } | Response> {
  try {
    const body = await readRequestBody(request, maxMessageLength);
    return body.tooLarge
      ? errorResponse(413, -32000, `A body may have at most ${maxMessageLength} bytes.`)
      : { json: JSON.parse(body.text) };
  } catch {
    return errorResponse(400, ProtocolErrorCode.ParseError, "The body is not valid JSON.");
  }
}
