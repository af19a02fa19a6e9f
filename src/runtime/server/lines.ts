import type { Readable, Writable } from "node:stream";
import {
  type JSONRPCMessage,
  parseJSONRPCMessage,
  ProtocolErrorCode,
  type Transport,
} from "@modelcontextprotocol/server";
import { isObject } from "../values/json.js";

const longestMessage = 16 * 2 ** 20;

/**
 * JSON-RPC as lines of text. Unlike the SDK's stdio transport, it answers a line that is malformed
 * or too long and reads on, and it outlives its input until each request has had its reply.
 */
export class LineTransport implements Transport {
  onmessage?: Transport["onmessage"];
  onclose?: Transport["onclose"];
  onerror?: Transport["onerror"];
  /** Settles when no more is read and nothing is left to answer. */
  readonly drained: Promise<void>;

  readonly #input: Readable;
  readonly #output: Writable;
  readonly #unanswered = new Set<unknown>();
  #line: string | undefined = "";
  #reading = true;
  #writing = 0;
  #settle = (): void => undefined;

  constructor(input: Readable, output: Writable) {
    this.#input = input;
    this.#output = output;
    this.drained = new Promise((resolve) => (this.#settle = resolve));
  }

  async start(): Promise<void> {
    this.#input.setEncoding("utf8").on("data", this.#read);
    this.#input.on("end", () => {
      this.#read("\n");
      this.stopReading();
    });
    this.#input.on("error", () => this.stopReading());
    // The client has gone, so the replies that are still owed have nowhere to go.
    this.#output.on("error", () => this.stopReading());
  }

  async send(message: JSONRPCMessage): Promise<void> {
    this.#writing++;
    if (!("method" in message)) this.#unanswered.delete(message.id);
    await new Promise((resolve) => this.#output.write(`${JSON.stringify(message)}\n`, resolve));
    this.#writing--;
    this.#settleIfIdle();
  }

  async close(): Promise<void> {
    this.stopReading();
    this.onclose?.();
  }

  stopReading(): void {
    this.#reading = false;
    this.#input.off("data", this.#read).pause();
    this.#settleIfIdle();
  }

  #settleIfIdle(): void {
    if (!this.#reading && this.#unanswered.size === 0 && this.#writing === 0) this.#settle();
  }

  readonly #read = (chunk: string): void => {
    for (const [index, piece] of chunk.split("\n").entries()) {
      if (index > 0) {
        if (this.#line?.trim()) this.#receive(this.#line);
        this.#line = "";
      }
      if (this.#line === undefined) continue;
      this.#line += piece;
      if (this.#line.length <= longestMessage) continue;
      // The rest of the line is dropped as it comes.
      this.#line = undefined;
      this.#refuse(
        ProtocolErrorCode.InvalidRequest,
        `A message may have at most ${longestMessage} characters`,
      );
    }
  };

  #receive(line: string): void {
    let json: unknown;
    let message: JSONRPCMessage;
    try {
      json = JSON.parse(line);
      message = parseJSONRPCMessage(json);
    } catch {
      if (json === undefined)
        return this.#refuse(ProtocolErrorCode.ParseError, "The line is not valid JSON");
      const id = isObject(json) ? json["id"] : undefined;
      return this.#refuse(
        ProtocolErrorCode.InvalidRequest,
        "The line is not one JSON-RPC 2.0 message",
        id,
      );
    }
    if ("method" in message) {
      // A subscription has no reply until it ends, and a cancelled request has none at all.
      if ("id" in message && message.method !== "subscriptions/listen")
        this.#unanswered.add(message.id);
      if (message.method === "notifications/cancelled")
        this.#unanswered.delete(message.params?.["requestId"]);
    }
    this.onmessage?.(message);
  }

  #refuse(code: number, message: string, id?: unknown): void {
    const known = typeof id === "string" || typeof id === "number";
    void this.send({ jsonrpc: "2.0", ...(known && { id }), error: { code, message } });
  }
}
