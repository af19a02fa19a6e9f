import type { IncomingHttpHeaders, IncomingMessage, ServerResponse } from "node:http";
import { type JSONRPCMessage, SUPPORTED_PROTOCOL_VERSIONS } from "@modelcontextprotocol/server";
import { DirectCalls, modernRevision, type PlainCall, plainCall } from "../server/direct.js";
import type { Gate } from "./gate.js";
import type { Sessions } from "./sessions.js";

/** Of a body that is read before its sender is known. */
const mostBytes = 2 ** 16;

/** Answers plain calls on Node's own HTTP objects, which cost a fraction of `fetch`'s. */
export class Shortcut<Store extends object> {
  readonly #gate: Gate<Store>;
  readonly #sessions: Sessions;

  constructor(gate: Gate<Store>, sessions: Sessions) {
    this.#gate = gate;
    this.#sessions = sessions;
  }

  /** For a request that has passed the guard. A browser's goes the long way, for the headers that it needs. */
  static mayTake({ method, headers }: IncomingMessage): boolean {
    return (
      method === "POST" &&
      headers.origin === undefined &&
      Number(headers["content-length"]) <= mostBytes &&
      /^application\/json(?:; ?charset=utf-8)?$/i.test(headers["content-type"] ?? "") &&
      ["application/json", "text/event-stream"].every((type) => headers.accept?.includes(type))
    );
  }

  /** False where nothing has been done, and the request is the full handler's. */
  async take(
    headers: IncomingHttpHeaders,
    body: Buffer,
    response: ServerResponse,
  ): Promise<boolean> {
    const call = plainCall(parsed(body));
    if (!call || !agree(headers, call)) return false;
    const seat = await this.#gate.seatOf(headers.authorization);
    if (!seat) return false;
    const id = call.isModern ? undefined : headers["mcp-session-id"];
    const hasSession = id !== undefined && !this.#sessions.isElsewhere(String(id));
    const entered = hasSession
      ? this.#sessions.enter(String(id), { id: seat.identity.id, sight: seat.sight })
      : undefined;
    if (hasSession && !entered) return false;
    try {
      const direct = entered?.session.direct ?? new DirectCalls();
      const reply = direct.start(seat, call, {
        client: entered?.session.server?.server.getClientVersion(),
        header: (name) => headers[name],
        notify: (message) => streaming(response).write(eventOf(message)),
      });
      if (!reply) return false;
      // Without a session, hanging up is the only way to cancel.
      if (!entered) response.on("close", () => direct.cancel());
      finish(response, await reply);
      return true;
    } finally {
      entered?.leave();
    }
  }
}

function parsed(body: Buffer): unknown {
  try {
    return JSON.parse(body.toString());
  } catch {
    return undefined;
  }
}

function agree(headers: IncomingHttpHeaders, { isModern, name }: PlainCall): boolean {
  const revision = headers["mcp-protocol-version"];
  return isModern
    ? revision === modernRevision &&
        headers["mcp-method"] === "tools/call" &&
        headers["mcp-name"] === name
    : revision === undefined || SUPPORTED_PROTOCOL_VERSIONS.includes(String(revision));
}

function streaming(response: ServerResponse): ServerResponse {
  if (response.headersSent) return response;
  return response.writeHead(200, {
    "content-type": "text/event-stream",
    "cache-control": "no-cache, no-transform",
    "x-accel-buffering": "no",
  });
}

const eventOf = (message: JSONRPCMessage) => `event: message\ndata: ${JSON.stringify(message)}\n\n`;

function finish(response: ServerResponse, reply: JSONRPCMessage | undefined): void {
  if (reply && !response.headersSent)
    response.setHeader("content-type", "application/json").end(JSON.stringify(reply));
  else streaming(response).end(reply && eventOf(reply));
}
