import { createMcpHandler } from "@modelcontextprotocol/server";
import { CallerQuota } from "../access/limits.js";
import { ConnectedCaller } from "../server/connected-caller.js";
import { mcpServer } from "../server/server.js";
import type { AuthenticatedCaller } from "./auth-gate.js";
import { errorResponse, onResponseEnd } from "./responses.js";
import { startSubscription } from "./subscription-stream.js";

/**
 * The open `subscriptions/listen` streams. Each has its own handler, so no caller receives
 * another's notifications.
 */
export class SubscriptionStreams {
  readonly #open = new Set<() => Promise<void>>();
  readonly #max: number;
  readonly #perCaller: CallerQuota;

  constructor(max: number) {
    this.#max = max;
    this.#perCaller = new CallerQuota(max / 2);
  }

  async open<Store extends object>(
    { callerContext, follow }: AuthenticatedCaller<Store>,
    request: Request,
    parsedBody: unknown,
  ): Promise<Response> {
    const release =
      this.#open.size < this.#max && this.#perCaller.acquire(callerContext.identity.id);
    if (!release)
      return errorResponse(
        503,
        -32000,
        "The limit on open subscription streams is reached. Try again later.",
      );
    const caller = new ConnectedCaller(callerContext);
    const handler = createMcpHandler(() => mcpServer(caller, { canNotify: false }));
    const subscription = startSubscription(caller, parsedBody, (uri) =>
      handler.notify.resourceUpdated(uri),
    );
    const close = () => {
      this.#open.delete(close);
      release();
      if (subscription && "stop" in subscription) subscription.stop();
      return handler.close();
    };
    this.#open.add(close);
    if (subscription && "ready" in subscription) await subscription.ready;
    if (!this.#open.has(close)) return errorResponse(503, -32000, "The server is stopping.");
    const response =
      subscription && "refusal" in subscription
        ? Response.json(subscription.refusal)
        : await handler.fetch(request, { parsedBody });
    return onResponseEnd(
      response,
      request,
      (end) => follow(caller, end),
      () => void close(),
    );
  }

  async close(): Promise<void> {
    await Promise.all([...this.#open].map((close) => close()));
  }
}
