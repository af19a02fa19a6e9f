import {
  type JSONRPCMessage,
  parseJSONRPCMessage,
  ProtocolErrorCode,
  type Transport,
} from "@modelcontextprotocol/server";
import { isPlainCall } from "../server/direct.js";
import { isObject } from "../values/json.js";

/** The limit on a message's length, for every transport. */
export const maxMessageLength = 16 * 2 ** 20;

/**
 * A JSON-RPC transport with one string per message. Unlike the SDK's transports, it answers a
 * malformed message and keeps reading, and it stays open after its input ends until every request
 * has a reply.
 */
export abstract class MessageTransport implements Transport {
  onmessage?: Transport["onmessage"];
  onclose?: Transport["onclose"];
  onerror?: Transport["onerror"];
  /** Settles when reading has stopped and every request has been answered. */
  readonly drained: Promise<void>;

  readonly #unanswered = new Set<unknown>();
  /** The server's own unanswered requests, such as confirmations. */
  readonly #awaited = new Set<string | number>();
  /** The notifications that are still being written. A slow client needs each one only once. */
  readonly #unsent = new Set<string>();
  #isReading = true;
  #writing = 0;
  #settle = (): void => undefined;

  constructor() {
    this.drained = new Promise((resolve) => (this.#settle = resolve));
  }

  abstract start(): Promise<void>;

  /** Settles when the text has been written, or the write has failed. */
  protected abstract write(text: string): Promise<unknown>;

  async send(message: JSONRPCMessage): Promise<void> {
    const text = JSON.stringify(message);
    const isUpdate = "method" in message && message.method === "notifications/resources/updated";
    if (isUpdate && this.#unsent.has(text)) return;
    if (isUpdate) this.#unsent.add(text);
    this.#writing++;
    if (!("method" in message)) this.#unanswered.delete(message.id);
    else if ("id" in message) this.#awaited.add(message.id);
    await this.write(text);
    if (isUpdate) this.#unsent.delete(text);
    this.#writing--;
    this.#checkDrained();
  }

  async close(): Promise<void> {
    this.stopReading();
    this.#settle();
    this.onclose?.();
  }

  stopReading(): void {
    this.#isReading = false;
    this.#checkDrained();
  }

  protected receive(text: string): void {
    if (!this.#isReading) return;
    let json: unknown;
    let message: JSONRPCMessage;
    try {
      json = JSON.parse(text);
      message = isPlainCall(json) ? json : parseJSONRPCMessage(json);
    } catch {
      if (json === undefined)
        return this.refuse(ProtocolErrorCode.ParseError, "The message is not valid JSON");
      return this.refuse(
        ProtocolErrorCode.InvalidRequest,
        "This is not one JSON-RPC 2.0 message",
        isObject(json) ? json["id"] : undefined,
      );
    }
    if ("method" in message) {
      // A subscription has no reply until it ends, and a cancelled request has none at all.
      if ("id" in message && message.method !== "subscriptions/listen")
        this.#unanswered.add(message.id);
      if (message.method === "notifications/cancelled")
        this.#unanswered.delete(message.params?.["requestId"]);
    } else if (message.id !== undefined) {
      this.#awaited.delete(message.id);
    }
    this.onmessage?.(message);
  }

  protected refuse(code: number, message: string, id?: unknown): void {
    const isKnown = typeof id === "string" || typeof id === "number";
    void this.send({ jsonrpc: "2.0", ...(isKnown && { id }), error: { code, message } });
  }

  #checkDrained(): void {
    if (this.#isReading) return;
    // No answer can come any more, and a call that waits for one would keep the process alive.
    for (const id of this.#awaited) {
      this.#awaited.delete(id);
      this.onmessage?.({
        jsonrpc: "2.0",
        id,
        error: { code: ProtocolErrorCode.InternalError, message: "The connection is closing" },
      });
    }
    if (this.#unanswered.size === 0 && this.#writing === 0) this.#settle();
  }
}
