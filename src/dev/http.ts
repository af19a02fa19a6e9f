import { randomBytes, timingSafeEqual } from "node:crypto";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import { json } from "node:stream/consumers";
import { CannotRunError } from "../diagnostics/diagnostic.js";
import { packageFolder } from "../emit/templates.js";
import { messageOf } from "../runtime/common/errors.js";
import { actions } from "./actions.js";
import type { Session } from "./session.js";

const address = "127.0.0.1";
const defaultPort = 4747;
const maxBodyBytes = 8 * 2 ** 20;

const pageFolder = new URL("dist/workbench/", packageFolder);
const pageFiles = new Map([
  ["/", { name: "index.html", type: "text/html" }],
  ["/main.js", { name: "main.js", type: "text/javascript" }],
  ["/style.css", { name: "style.css", type: "text/css" }],
  ["/icon.svg", { name: "icon.svg", type: "image/svg+xml" }],
]);

const headers = {
  "content-security-policy":
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'",
  "cross-origin-opener-policy": "same-origin",
  "cross-origin-resource-policy": "same-origin",
  "referrer-policy": "same-origin",
  "x-content-type-options": "nosniff",
  "cache-control": "no-store",
};

export interface Listening {
  readonly url: string;
  close(): void;
}

/**
 * Serves the page on loopback. Without a port, it uses the default port or else any free one. Every
 * path starts with a random token. A cookie would not be safe, because browsers send cookies to all
 * ports of a host.
 */
export async function listen(session: Session, port: number | undefined): Promise<Listening> {
  if (!existsSync(pageFolder))
    throw new CannotRunError("the workbench's page is not built", "run `npm run build`");
  const server = createServer();
  const bind = (number: number) => once(server.listen(number, address), "listening");
  await bind(port ?? defaultPort).catch((error: unknown) => {
    if (port === undefined) return bind(0);
    throw new CannotRunError(
      `port ${port} cannot be used (${messageOf(error)})`,
      "give another `--port`",
    );
  });
  const bound = server.address();
  const token = randomBytes(24).toString("hex");
  const baseUrl = new URL(
    `http://${address}:${typeof bound === "object" ? bound?.port : ""}/${token}/`,
  );
  server.on("request", (request, response) => {
    respond(session, baseUrl, request, response).catch((error: unknown) =>
      send(response, 400, "text/plain", messageOf(error)),
    );
  });
  return { url: baseUrl.href, close: () => server.close().closeAllConnections() };
}

/** Rejects DNS rebinding and requests from other sites' pages. */
function isSameOrigin(
  { method, headers: given }: IncomingMessage,
  url: string,
  baseUrl: URL,
): boolean {
  if (given.host !== baseUrl.host) return false;
  if (given.origin !== undefined || method !== "GET") return given.origin === baseUrl.origin;
  // A link from another site may open the page itself.
  return url === "/" || ["same-origin", "none"].includes(String(given["sec-fetch-site"] ?? "none"));
}

/** Returns the part of the path after the token, or undefined if the token is missing or wrong. */
function pathAfterToken({ pathname }: URL, url: string): string | undefined {
  const [expected, given] = [Buffer.from(pathname), Buffer.from(url.slice(0, pathname.length))];
  return expected.length === given.length && timingSafeEqual(expected, given)
    ? url.slice(pathname.length - 1)
    : undefined;
}

async function respond(
  session: Session,
  baseUrl: URL,
  request: IncomingMessage,
  response: ServerResponse,
): Promise<void> {
  const { method } = request;
  const url = pathAfterToken(baseUrl, request.url ?? "");
  if (url === undefined || !isSameOrigin(request, url, baseUrl))
    return send(
      response,
      403,
      "text/plain",
      "Open the whole address that mcpgen dev printed when it last started. It holds a token, which is new with each start.",
    );
  const file = method === "GET" && pageFiles.get(url);
  if (file) return send(response, 200, file.type, readFileSync(new URL(file.name, pageFolder)));
  if (method === "GET" && url === "/events") {
    response
      .writeHead(200, { ...headers, "content-type": "text/event-stream" })
      .write("retry: 1000\n\n");
    const stop = session.listen((event) => response.write(`data: ${JSON.stringify(event)}\n\n`));
    return void response.on("close", stop);
  }
  const [, action] = Object.entries(actions).find(([name]) => url === `/api/${name}`) ?? [];
  if (method !== "POST" || !action)
    return send(response, 404, "text/plain", "There is nothing here.");
  if (!(Number(request.headers["content-length"]) <= maxBodyBytes))
    return send(
      response,
      413,
      "text/plain",
      `A request needs a Content-Length of at most ${maxBodyBytes / 2 ** 20} MB.`,
    );
  const disconnected = new AbortController();
  response.on("close", () => response.writableEnded || disconnected.abort());
  const output = await action(session, await json(request), disconnected.signal);
  send(response, 200, "application/json", JSON.stringify(output ?? null));
}

function send(response: ServerResponse, status: number, type: string, body: string | Buffer): void {
  response.writeHead(status, { ...headers, "content-type": `${type}; charset=utf-8` }).end(body);
}
