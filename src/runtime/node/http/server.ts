import { once } from "node:events";
import { createServer, type IncomingMessage, STATUS_CODES } from "node:http";
import { isIPv6 } from "node:net";
import { hostname, networkInterfaces } from "node:os";
import type { Duplex } from "node:stream";
import { messageOf, StartError } from "../../common/errors.js";
import { isLoopback } from "../../common/loopback.js";
import type { Service } from "../../server/service.js";
import { AuthGate, metadataPath } from "../../transports/auth-gate.js";
import { hostGuard } from "../../transports/host-guard.js";
import { httpHandler, type HttpOptions } from "../../transports/http.js";
import { defaultMaxSessions, Sessions } from "../../transports/sessions.js";
import { endpoint } from "./endpoint.js";
import { FastPath } from "./fast-path.js";
import { readiness } from "./health.js";
import { Sockets } from "./websocket.js";

export interface ListenerOptions extends HttpOptions {
  /** The port to listen on. 0 picks a free one. */
  readonly port: number;
  /** Default: loopback. */
  readonly host?: string | undefined;
  readonly ws?: boolean | undefined;
  /** Lets a server without `auth` listen beyond loopback. */
  readonly allowAnonymous?: boolean | undefined;
}

export interface Listener {
  /** The URL of Streamable HTTP. The WebSocket endpoint is at `/ws` on the same host. */
  readonly url: string;
  readonly close: () => Promise<void>;
}

/** How long a client that does not read its last reply may delay the exit. */
const shutdownGraceMs = 5000;

/**
 * A load balancer answers 502 if it reuses a connection that the server is closing, so the server
 * must wait longer than it does. AWS's waits 60 seconds, and Google's 600.
 */
const idleMs = 620_000;

/** A balancer may open a connection before it has a request, and then the last two apply. */
const timeouts = { keepAliveTimeout: idleMs, headersTimeout: idleMs, requestTimeout: idleMs };

const bracketed = (host: string) => (isIPv6(host) ? `[${host}]` : host);
const pathOf = ({ url = "" }: IncomingMessage) => url.replace(/\/?(?:\?.*)?$/, "");

/** A server that listens on every interface is reached by any of the machine's own names. */
function namesOf(host: string): string[] {
  if (host !== "0.0.0.0" && host !== "::") return [bracketed(host)];
  const addresses = Object.values(networkInterfaces()).flatMap((all = []) =>
    all.map(({ address }) => address),
  );
  return [host, hostname(), ...addresses].map(bracketed);
}

export async function startListener<Store extends object>(
  service: Service<Store>,
  given: ListenerOptions,
): Promise<Listener> {
  const { port, host = "127.0.0.1", maxSessions = defaultMaxSessions } = given;
  const options = { ...given, allowedHosts: [...namesOf(host), ...(given.allowedHosts ?? [])] };
  if (!service.definition.auth && !given.allowAnonymous && !isLoopback(bracketed(host)))
    throw new StartError(
      `Whoever can reach ${host} could use this server. Add \`auth\` to its spec, or give --allow-anonymous.`,
    );
  const [gate, sessions, refusalOf] = [
    new AuthGate(service),
    new Sessions<Store>(options),
    hostGuard(options),
  ];
  const handler = httpHandler(service, options, gate, sessions);
  const fastPath = new FastPath(sessions, (): boolean => !server.listening);
  const answer = endpoint(handler, fastPath, gate, refusalOf);
  const answerReadiness = readiness(service.backend);
  const server = createServer(timeouts, (request, response) => {
    const path = pathOf(request);
    if (path === "/healthz") response.end("ok\n");
    else if (path === "/readyz") void answerReadiness(response, !server.listening);
    else if (path !== "/mcp" && !path.startsWith(metadataPath))
      response.writeHead(404).end("The server is at /mcp.\n");
    else answer(request, response, path);
  });
  const sockets = given.ws ? await Sockets.create(maxSessions) : undefined;
  const upgrade = async (
    request: IncomingMessage,
    stream: Duplex,
    head: Buffer,
  ): Promise<Response | undefined> => {
    const { host: name, origin, authorization } = request.headers;
    if (refusalOf(name, origin) !== undefined) return new Response(null, { status: 403 });
    if (pathOf(request) !== "/ws") return new Response(null, { status: 404 });
    const authResult = await gate.check(authorization);
    if (!("callerContext" in authResult))
      return gate.refuse(authResult, () => new URL(`http://${name}/mcp`));
    return server.listening && sockets?.accept(authResult, request, stream, head)
      ? undefined
      : new Response(null, { status: 503 });
  };
  if (sockets) {
    server.on("upgrade", (request, stream, head) => {
      stream.on("error", () => undefined);
      void upgrade(request, stream, head)
        .then((refusal) => refusal && refuse(stream, refusal))
        .catch(() => stream.destroy());
    });
  }
  try {
    await once(server.listen(port, host), "listening");
  } catch (error) {
    throw new StartError(`Cannot listen on ${bracketed(host)}:${port}: ${messageOf(error)}`);
  }
  const address = server.address();
  return {
    url: `http://${bracketed(host)}:${typeof address === "object" ? address?.port : port}/mcp`,
    async close() {
      const closed = new Promise((resolve) => server.close(resolve));
      await Promise.all([handler.close(), sockets?.close()]);
      const sweep = setInterval(() => server.closeIdleConnections(), 10);
      const deadline = setTimeout(() => {
        server.closeAllConnections();
        sockets?.terminate();
      }, shutdownGraceMs);
      await closed;
      clearInterval(sweep);
      clearTimeout(deadline);
    },
  };
}

async function refuse(stream: Duplex, response: Response): Promise<void> {
  const { status, headers } = response;
  const body = await response.text();
  const lines = [
    `HTTP/1.1 ${status} ${STATUS_CODES[status]}`,
    ...[...headers].map(([name, value]) => `${name}: ${value}`),
    `content-length: ${Buffer.byteLength(body)}`,
    "connection: close",
  ];
  stream.end([...lines, "", body].join("\r\n"), () => stream.destroy());
}
