import { randomUUID } from "node:crypto";
import {
  type AuthInfo,
  type JSONRPCMessage,
  type McpServer,
  type RequestId,
  WebStandardStreamableHTTPServerTransport,
} from "@modelcontextprotocol/server";
import type { CallerContext } from "../server/caller-context.js";
import { DirectCalls } from "../server/direct.js";
import { isObject } from "../values/json.js";
import { errorResponse, onResponseEnd } from "./responses.js";

export interface SessionOptions {
  /** Default: 1,000. */
  readonly maxSessions?: number | undefined;
  /** How long a session lasts without a request or an open stream. Default: 30 minutes. */
  readonly sessionIdleMs?: number | undefined;
}

export const defaultMaxSessions = 1000;

/**
 * A session's subscriptions read with the rights of the caller who started it, so only a caller
 * with the same visibility may use it.
 */
export interface Owner {
  readonly id: string | undefined;
  readonly visibilityKey: string;
}

export function ownerOf<Store extends object>({
  identity,
  visibilityKey,
}: CallerContext<Store>): Owner {
  return { id: identity.id, visibilityKey };
}

/** A request, and the caller who made it. */
export interface SessionRequest {
  readonly request: Request;
  readonly owner: Owner;
  readonly expiresAt: number | undefined;
  readonly options: { readonly parsedBody: unknown; readonly authInfo: AuthInfo };
}

/** One client that began with `initialize`. */
class Session extends WebStandardStreamableHTTPServerTransport {
  owner: Owner = { id: undefined, visibilityKey: "" };
  server: McpServer | undefined;
  readonly direct = new DirectCalls();
  /** The number of open requests and streams. */
  busy = 0;
  expiry: NodeJS.Timeout | undefined;
  #isListening = false;
  /** The notifications that are waiting for the client's stream, by URI. */
  readonly #pendingUpdates = new Map<unknown, JSONRPCMessage>();

  /** The SDK would drop a notification that comes before the client has opened its stream. */
  override async send(
    message: JSONRPCMessage,
    options?: { relatedRequestId?: RequestId },
  ): Promise<void> {
    const isUpdate = "method" in message && message.method === "notifications/resources/updated";
    if (isUpdate && !this.#isListening) this.#pendingUpdates.set(message.params?.["uri"], message);
    else await super.send(message, options);
  }

  override close(): Promise<void> {
    this.direct.cancel();
    return super.close();
  }

  handleCancellation(body: unknown): void {
    for (const message of [body].flat().filter(isObject)) {
      const { method, params } = message;
      this.direct.handleCancellation(message);
      // Only subscribed URIs stay pending, which bounds memory even if the client never listens.
      if (method === "resources/unsubscribe" && isObject(params))
        this.#pendingUpdates.delete(params["uri"]);
    }
  }

  async setListening(isListening: boolean): Promise<void> {
    this.#isListening = isListening;
    const pending = isListening ? [...this.#pendingUpdates.values()] : [];
    if (isListening) this.#pendingUpdates.clear();
    for (const message of pending) await this.send(message);
  }
}

/** Older clients need a session to be notified and to be asked for confirmation. */
export class Sessions {
  /** The open sessions, least recently used first. */
  readonly #open = new Map<string, Session>();
  readonly #max: number;
  readonly #idleMs: number;
  /**
   * The prefix of each session id, which distinguishes another replica's session from one that has
   * ended.
   */
  readonly #replica = randomUUID().slice(0, 8);

  constructor({ maxSessions = defaultMaxSessions, sessionIdleMs = 30 * 60_000 }: SessionOptions) {
    this.#max = maxSessions;
    this.#idleMs = sessionIdleMs;
  }

  isOnOtherReplica(id: string): boolean {
    return /^[\da-f]{8}\.[\da-f-]{36}$/.test(id) && !id.startsWith(this.#replica);
  }

  async start(sessionRequest: SessionRequest, server: McpServer): Promise<Response> {
    const { owner } = sessionRequest;
    const all = [...this.#open];
    const own =
      owner.id === undefined ? [] : all.filter(([, session]) => session.owner.id === owner.id);
    // No single caller may crowd out the others.
    const candidates =
      own.length >= this.#max / 2 ? own : all.length >= this.#max ? all : undefined;
    if (candidates) {
      // Clients rarely close their sessions, so the oldest idle one is evicted. Its owner can start
      // a new one.
      const [oldestIdle] = candidates.find(([, { busy }]) => busy === 0) ?? [];
      if (oldestIdle === undefined)
        return errorResponse(
          503,
          -32000,
          `${candidates === own ? "The caller" : "The server"} has its limit of ${candidates.length} sessions in use. Try again later.`,
        );
      void this.#end(oldestIdle);
    }
    const id = `${this.#replica}.${randomUUID()}`;
    const session = Object.assign(
      new Session({ sessionIdGenerator: () => id, onsessionclosed: () => this.#forget(id) }),
      { owner, server },
    );
    this.#open.set(id, session);
    await server.connect(session);
    const response = await this.handle(id, sessionRequest);
    if (!response.ok) await this.#end(id);
    return response;
  }

  /**
   * Returns the session if it belongs to this owner. It counts as in use until `leave` is called.
   */
  enter(id: string, owner: Owner): { session: Session; leave: () => void } | undefined {
    const session = this.#open.get(id);
    if (
      !session ||
      session.owner.id !== owner.id ||
      session.owner.visibilityKey !== owner.visibilityKey
    )
      return undefined;
    this.#forget(id);
    this.#open.set(id, session);
    session.busy++;
    const leave = () => {
      if (--session.busy === 0 && this.#open.has(id))
        session.expiry = setTimeout(() => void this.#end(id), this.#idleMs).unref();
    };
    return { session, leave };
  }

  async handle(
    id: string,
    { request, owner, expiresAt, options }: SessionRequest,
  ): Promise<Response> {
    const entered = this.enter(id, owner);
    if (!entered)
      return errorResponse(404, -32001, "The session has ended. Start another with initialize.");
    const { session, leave } = entered;
    const response = await session.handleRequest(request, options);
    if (response.ok) session.handleCancellation(options.parsedBody);
    const isStream = request.method === "GET" && response.ok;
    if (isStream) await session.setListening(true);
    return onResponseEnd(response, request, isStream ? expiresAt : undefined, () => {
      if (isStream) void session.setListening(false);
      leave();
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
