import { randomUUID } from "node:crypto";
import {
  type Notification,
  ProtocolError,
  type RequestId,
  SUPPORTED_PROTOCOL_VERSIONS,
} from "@modelcontextprotocol/server";
import { causeText } from "../common/error-text.js";
import { retryAdvice, ToolError } from "../common/errors.js";
import { type Logger, logger } from "../common/log.js";
import type { Tool } from "../tools/tool.js";
import type { CallerContext } from "./caller-context.js";
import type { Cancellation } from "./cancellation.js";
import { ConfirmationPending } from "./confirmation.js";
import type { Network, Subject } from "./telemetry.js";

export const modernRevision = "2026-07-28";

/** The parts of a request that the server needs, whether the SDK dispatched it or not. */
export interface RequestInfo {
  readonly id: RequestId;
  readonly method: string;
  /** The revision of the protocol, if it is known. */
  readonly revision: string | undefined;
  /** This is undefined on a transport of the application's own. */
  readonly network: Network | undefined;
  readonly meta: Readonly<Record<string, unknown>> | undefined;
  readonly header: (name: string) => unknown;
  readonly onCancel: (cancel: () => void) => void;
  readonly notify: (notification: Notification) => void;
}

const revisions = [modernRevision, ...SUPPORTED_PROTOCOL_VERSIONS];

/** Returns the revision that a client names, if the server has it. */
export function revisionOf(given: unknown): string | undefined {
  return revisions.find((it) => it === given);
}

/** Rate-limits, times, traces and logs one request that reaches the store or an API. */
export class IncomingRequest<Store extends object> {
  readonly log: Logger;
  readonly #callerContext: CallerContext<Store>;
  readonly #requestInfo: RequestInfo;
  readonly #tool: Tool<Store> | undefined;
  #id: string | undefined;

  constructor(callerContext: CallerContext<Store>, requestInfo: RequestInfo, tool?: Tool<Store>) {
    this.log = logger(() => ({
      request: this.id,
      caller: callerContext.identity.id,
      tool: tool?.listing.name,
    }));
    this.#callerContext = callerContext;
    this.#requestInfo = requestInfo;
    this.#tool = tool;
  }

  /** The request id. It comes from the proxy, if the proxy sends one. Most calls never need it. */
  get id(): string {
    const given = this.#requestInfo.header("x-request-id");
    const isUsable = typeof given === "string" && /^[\w.:-]{1,128}$/.test(given);
    return isUsable ? given : (this.#id ??= randomUUID().slice(-12));
  }

  /** Any error that this throws is safe to show to the caller. */
  run<T>(work: (cancellation: Cancellation) => Promise<T>, subject: Subject): Promise<T> {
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
    return service.telemetry.trace(this.#requestInfo, subject, attempt);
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
