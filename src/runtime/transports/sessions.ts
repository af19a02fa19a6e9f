import { randomUUID } from "node:crypto";
import {
  type JSONRPCMessage,
  type McpServer,
  type RequestId,
  WebStandardStreamableHTTPServerTransport,
} from "@modelcontextprotocol/server";
import { errorResponse, untilEnded } from "./responses.js";

export interface SessionOptions {
  /** Default: 1,000. */
  readonly maxSessions?: number | undefined;
  /** How long a session lasts without a request or an open stream. Default: 30 minutes. */
  readonly sessionIdleMs?: number | undefined;
}

export const defaultMaxSessions = 1000;

/** One client that began with `initialize`. */
class Session extends WebStandardStreamableHTTPServerTransport {
  /** Requests and streams that are open. */
  busy = 0;
  expiry: NodeJS.Timeout | undefined;
  #isListening = false;
  readonly #held = new Map<string, JSONRPCMessage>();

  /** The SDK would drop a notification that comes before the client has opened its stream. */
  override async send(
    message: JSONRPCMessage,
    options?: { relatedRequestId?: RequestId },
  ): Promise<void> {
    const isUpdate = "method" in message && message.method === "notifications/resources/updated";
    if (isUpdate && !this.#isListening) this.#held.set(JSON.stringify(message), message);
    else await super.send(message, options);
  }

  async listening(isListening: boolean): Promise<void> {
    this.#isListening = isListening;
    const held = isListening ? [...this.#held.values()] : [];
    if (isListening) this.#held.clear();
    for (const message of held) await this.send(message);
  }
}

/** Older clients need a session to be notified and to be asked for confirmation. */
export class Sessions {
  /** The one that was used longest ago comes first. */
  readonly #open = new Map<string, Session>();
  readonly #createServer: () => McpServer;
  readonly #most: number;
  readonly #idleMs: number;

  constructor(
    createServer: () => McpServer,
    { maxSessions = defaultMaxSessions, sessionIdleMs = 30 * 60_000 }: SessionOptions,
  ) {
    this.#createServer = createServer;
    this.#most = maxSessions;
    this.#idleMs = sessionIdleMs;
  }

  async start(request: Request, parsedBody: unknown): Promise<Response> {
    if (this.#open.size >= this.#most) {
      // Clients rarely say goodbye, so the place goes to a newcomer. Its owner can start again.
      const [idlest] = [...this.#open].find(([, { busy }]) => busy === 0) ?? [];
      if (idlest === undefined)
        return errorResponse(
          503,
          -32000,
          `The server has its limit of ${this.#most} sessions in use. Try again later.`,
        );
      void this.#end(idlest);
    }
    const id = randomUUID();
    const session = new Session({
      sessionIdGenerator: () => id,
      onsessionclosed: () => this.#forget(id),
    });
    this.#open.set(id, session);
    await this.#createServer().connect(session);
    const response = await this.handle(id, request, parsedBody);
    if (!response.ok) await this.#end(id);
    return response;
  }

  async handle(id: string, request: Request, parsedBody: unknown): Promise<Response> {
    const session = this.#open.get(id);
    if (!session)
      return errorResponse(404, -32001, "The session has ended. Start another with initialize.");
    this.#forget(id);
    this.#open.set(id, session);
    session.busy++;
    const response = await session.handleRequest(request, { parsedBody });
    const isStream = request.method === "GET" && response.ok;
    if (isStream) await session.listening(true);
    return untilEnded(response, request, () => {
      if (isStream) void session.listening(false);
      if (--session.busy === 0 && this.#open.has(id))
        session.expiry = setTimeout(() => void this.#end(id), this.#idleMs).unref();
    });
  }

  async close(): Promise<void> {
    await Promise.all([...this.#open.keys()].map((id) => this.#end(id)));
  }

  async #end(id: string): Promise<void> {
    const session = this.#open.get(id);
    this.#forget(id);
    await session?.close();
  }

  #forget(id: string): void {
    clearTimeout(this.#open.get(id)?.expiry);
    this.#open.delete(id);
  }
}
