import { once } from "node:events";
import { createServer, type IncomingMessage, STATUS_CODES } from "node:http";
import { isIPv6 } from "node:net";
import { hostname, networkInterfaces } from "node:os";
import { toNodeHandler } from "@modelcontextprotocol/node";
import { messageOf, StartError } from "../errors.js";
import { log } from "../log.js";
import type { Service } from "../server/service.js";
import { guard } from "./guard.js";
import { httpHandler, type HttpOptions } from "./http.js";
import { longestMessage } from "./messages.js";
import { defaultMaxSessions } from "./sessions.js";
import { Sockets } from "./websocket.js";

export interface ListenerOptions extends HttpOptions {
  /** 0 picks a free one. */
  readonly port: number;
  /** Default: loopback. */
  readonly host?: string | undefined;
  readonly ws?: boolean | undefined;
}

export interface Listener {
  /** Of Streamable HTTP. A WebSocket is at `/ws` beside it. */
  readonly url: string;
  readonly close: () => Promise<void>;
}

/** How long a client that does not read its last reply may hold up the exit. */
const farewellMs = 5000;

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
  const handler = httpHandler(service, options);
  const handle = toNodeHandler(handler, {
    maxRequestBodySize: longestMessage,
    onerror: (cause) => log.warn("A request failed", { cause: cause.message }),
  });
  const server = createServer((request, response) => {
    if (pathOf(request) !== "/mcp") response.writeHead(404).end("The server is at /mcp.\n");
    else
      void handle(
        Object.assign(request, { method: request.method ?? "GET", url: "/mcp" }),
        response,
      );
  });

  const sockets = new Sockets(service);
  const refusalOf = guard(options);
  if (given.ws) {
    server.on("upgrade", (request, stream, head) => {
      const isForeign = refusalOf(request.headers.host, request.headers.origin) !== undefined;
      const status = isForeign
        ? 403
        : pathOf(request) !== "/ws"
          ? 404
          : sockets.count >= maxSessions
            ? 503
            : undefined;
      if (status === undefined) sockets.accept(request, stream, head);
      else
        stream
          .on("error", () => undefined)
          .end(`HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\nConnection: close\r\n\r\n`, () =>
            stream.destroy(),
          );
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
      await Promise.all([handler.close(), sockets.close()]);
      const sweep = setInterval(() => server.closeIdleConnections(), 10);
      const deadline = setTimeout(() => {
        server.closeAllConnections();
        sockets.terminate();
      }, farewellMs);
      await closed;
      clearInterval(sweep);
      clearTimeout(deadline);
    },
  };
}
