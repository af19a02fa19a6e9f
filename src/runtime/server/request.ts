import { randomUUID } from "node:crypto";
import { type Notification, ProtocolError, type ServerContext } from "@modelcontextprotocol/server";
import { causeText } from "../common/error-text.js";
import { retryAdvice, ToolError } from "../common/errors.js";
import { type Logger, logger } from "../common/log.js";
import type { Tool } from "../tools/tool.js";
import type { CallerContext } from "./caller-context.js";
import type { Cancellation } from "./cancellation.js";
import { ConfirmationPending } from "./confirmation.js";

/** The parts of a request that the server needs, whether the SDK dispatched it or not. */
export interface RequestInfo {
  readonly method: string;
  readonly meta: Readonly<Record<string, unknown>> | undefined;
  readonly header: (name: string) => unknown;
  readonly onCancel: (cancel: () => void) => void;
  readonly notify: (notification: Notification) => void;
}

export function requestInfoOf({ mcpReq, http }: ServerContext): RequestInfo {
  return {
    method: mcpReq.method,
    meta: mcpReq._meta,
    header: (name) => http?.req?.headers.get(name),
    onCancel: (cancel) => mcpReq.signal.addEventListener("abort", cancel, { once: true }),
    // A disconnected client cannot be notified, and that should not fail the call.
    notify: (notification) => void mcpReq.notify(notification).catch(() => undefined),
  };
}

/** Rate-limits, times, traces and logs one request that reaches the store or an API. */
export class IncomingRequest<Store extends object> {
  /** The request id. It comes from the proxy, if the proxy sends one. */
  readonly id: string;
  readonly log: Logger;
  readonly #callerContext: CallerContext<Store>;
  readonly #requestInfo: RequestInfo;
  readonly #tool: Tool<Store> | undefined;

  constructor(callerContext: CallerContext<Store>, requestInfo: RequestInfo, tool?: Tool<Store>) {
    const given = requestInfo.header("x-request-id");
    this.id =
      typeof given === "string" && /^[\w.:-]{1,128}$/.test(given) ? given : randomUUID().slice(-12);
    this.log = logger({
      request: this.id,
      caller: callerContext.identity.id,
      tool: tool?.listing.name,
    });
    this.#callerContext = callerContext;
    this.#requestInfo = requestInfo;
    this.#tool = tool;
  }

  /** Any error that this throws is safe to show to the caller. */
  run<T>(work: (cancellation: Cancellation) => Promise<T>): Promise<T> {
    const { service, identity } = this.#callerContext;
    const { method, onCancel } = this.#requestInfo;
    const tool = this.#tool;
    const advice = tool?.isUpstream
      ? retryAdvice(!tool.listing.annotations.readOnlyHint)
      : "Nothing in the store was changed, so a retry is safe for it.";
    const start = performance.now();
    const logOutcome = (outcome: string) => {
      if (service.options.logCalls)
        this.log.info("Answered", {
          method,
          outcome,
          ms: Math.round(performance.now() - start),
        });
    };
    const attempt = async () => {
      try {
        service.rateLimit.consume(identity.id);
        const result = await service.runWithTimeout(onCancel, advice, work);
        logOutcome("ok");
        return result;
      } catch (cause) {
        const error = this.#toPublicError(cause);
        logOutcome(codeOf(error) ?? "asked");
        throw error;
      }
    };
    return service.telemetry.trace(
      { method, tool: tool?.listing.name, carrier: this.#requestInfo },
      attempt,
      codeOf,
    );
  }

  /**
   * An unexpected error may hold SQL, paths or secrets, so the caller gets only a reference to the
   * log.
   */
  #toPublicError(cause: unknown): Error {
    if (cause instanceof ToolError) this.#logCause(cause);
    if (
      cause instanceof ToolError ||
      cause instanceof ProtocolError ||
      cause instanceof ConfirmationPending
    )
      return cause;
    this.log.error("A call failed", { cause });
    return new ToolError(
      "internal",
      `The server failed. Its log has the cause under reference ${this.id}.`,
    );
  }

  /** The caller sees only the message, so the underlying cause goes to the log. */
  #logCause({ code, cause }: ToolError): void {
    if (cause instanceof ToolError) this.#logCause(cause);
    else if (cause === undefined) return;
    else if (code === "unavailable" || code === "internal")
      this.log.warn("A call was not served", { cause: causeText(cause) });
    else this.log.info("A call was refused", { outcome: code, cause: causeText(cause) });
  }
}

/** Returns undefined for a call that has only paused for confirmation. */
export function codeOf(error: unknown): string | undefined {
  return error instanceof ToolError
    ? error.code
    : error instanceof ConfirmationPending
      ? undefined
      : "invalid_input";
}
