import { randomUUID } from "node:crypto";
import {
  type AuthInfo,
  type JSONRPCMessage,
  type McpServer,
  type RequestId,
  WebStandardStreamableHTTPServerTransport,
} from "@modelcontextprotocol/server";
import type { CallerContext } from "../server/caller-context.js";
import { ConnectedCaller } from "../server/connected-caller.js";
import { DirectCalls } from "../server/direct.js";
import { mcpServer } from "../server/server.js";
import { isObject } from "../values/json.js";
import type { AuthenticatedCaller } from "./auth-gate.js";
import { errorResponse, onResponseEnd } from "./responses.js";

export interface SessionOptions {
  /** Default: 1,000. */
  readonly maxSessions?: number | undefined;
  /** How long a session lasts without a request or an open stream. Default: 30 minutes. */
  readonly sessionIdleMs?: number | undefined;
}

export const defaultMaxSessions = 1000;

/** A request, and the caller who made it. */
export interface SessionRequest<Store extends object> extends AuthenticatedCaller<Store> {
  readonly request: Request;
  readonly options: { readonly parsedBody: unknown; readonly authInfo: AuthInfo };
}

/** One client that began with `initialize`. */
class Session<Store extends object> extends WebStandardStreamableHTTPServerTransport {
  readonly caller: ConnectedCaller<Store>;
  server: McpServer | undefined;
  readonly direct = new DirectCalls();
  /** The number of open requests and streams. */
  busy = 0;
  expiry: NodeJS.Timeout | undefined;
  #isListening = false;
  /** The notifications that are waiting for the client's stream, by URI. */
  readonly #pendingUpdates = new Map<unknown, JSONRPCMessage>();

  constructor(id: string, callerContext: CallerContext<Store>, onsessionclosed: () => void) {
    super({ sessionIdGenerator: () => id, onsessionclosed });
    this.caller = new ConnectedCaller(callerContext);
  }

  /** Only the caller who started a session may use it. */
  get owner(): string | undefined {
    return this.caller.current.identity.id;
  }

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
export class Sessions<Store extends object> {
  /** The open sessions, least recently used first. */
  readonly #open = new Map<string, Session<Store>>();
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

  async start(
    sessionRequest: SessionRequest<Store>,
    callerContexts: WeakMap<AuthInfo, CallerContext<Store>>,
  ): Promise<Response> {
    const { callerContext } = sessionRequest;
    const owner = callerContext.identity.id;
    const all = [...this.#open];
    const own = owner === undefined ? [] : all.filter(([, session]) => session.owner === owner);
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
    const session = new Session(id, callerContext, () => this.#forget(id));
    session.server = mcpServer(session.caller, { callerContexts });
    this.#open.set(id, session);
    await session.server.connect(session);
    const response = await this.handle(id, sessionRequest);
    if (!response.ok) await this.#end(id);
    return response;
  }

  /**
   * Returns the session if it belongs to this caller, and gives it their present rights. It counts as
   * in use until `leave` is called.
   */
  enter(
    id: string,
    callerContext: CallerContext<Store>,
  ): { session: Session<Store>; leave: () => void } | undefined {
    const session = this.#open.get(id);
    if (!session || session.owner !== callerContext.identity.id) return undefined;
    session.caller.update(callerContext);
    this.#open.delete(id);
    this.#open.set(id, session);
    session.busy++;
    const leave = () => {
      if (--session.busy > 0 || !this.#open.has(id)) return;
      if (session.expiry) session.expiry.refresh();
      else session.expiry = this.#expiryOf(id, session);
    };
    return { session, leave };
  }

  async handle(
    id: string,
    { request, callerContext, follow, options }: SessionRequest<Store>,
  ): Promise<Response> {
    const entered = this.enter(id, callerContext);
    if (!entered)
      return errorResponse(404, -32001, "The session has ended. Start another with initialize.");
    const { session, leave } = entered;
    const response = await session.handleRequest(request, options);
    if (response.ok) session.handleCancellation(options.parsedBody);
    const isStream = request.method === "GET" && response.ok;
    if (isStream) await session.setListening(true);
    return onResponseEnd(
      response,
      request,
      isStream ? (end) => follow(session.caller, end) : undefined,
      () => {
        if (isStream) void session.setListening(false);
        leave();
      },
    );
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

  /** A session that is in use does not expire. Its timer starts again when it becomes idle. */
  #expiryOf(id: string, session: Session<Store>): NodeJS.Timeout {
    return setTimeout(() => session.busy === 0 && void this.#end(id), this.#idleMs).unref();
  }
}
