import { createMcpHandler } from "@modelcontextprotocol/server";
import { CallerQuota } from "../access/limits.js";
import { mcpServer } from "../server/server.js";
import type { Admitted } from "./gate.js";
import { errorResponse, untilEnded } from "./responses.js";
import { listen } from "./subscription-stream.js";

/** The open `subscriptions/listen` streams. Each has a handler of its own, so no caller hears another's news. */
export class Listens {
  readonly #open = new Set<() => Promise<void>>();
  readonly #most: number;
  readonly #shares: CallerQuota;

  constructor(most: number) {
    this.#most = most;
    this.#shares = new CallerQuota(most / 2);
  }

  async open<Store extends object>(
    { callerContext, expiresAt }: Admitted<Store>,
    request: Request,
    parsedBody: unknown,
  ): Promise<Response> {
    const release = this.#open.size < this.#most && this.#shares.acquire(callerContext.identity.id);
    if (!release)
      return errorResponse(
        503,
        -32000,
        "The limit on open subscription streams is reached. Try again later.",
      );
    const handler = createMcpHandler(() => mcpServer(callerContext, { canNotify: false }));
    const listening = listen(callerContext, parsedBody, (uri) =>
      handler.notify.resourceUpdated(uri),
    );
    const close = () => {
      this.#open.delete(close);
      release();
      if (listening && "stop" in listening) listening.stop();
      return handler.close();
    };
    this.#open.add(close);
    if (listening && "ready" in listening) await listening.ready;
    if (!this.#open.has(close)) return errorResponse(503, -32000, "The server is stopping.");
    const response =
      listening && "refusal" in listening
        ? Response.json(listening.refusal)
        : await handler.fetch(request, { parsedBody });
    return untilEnded(response, request, expiresAt, () => void close());
  }

  async close(): Promise<void> {
    await Promise.all([...this.#open].map((close) => close()));
  }
}
