import type { JSONRPCMessage, Transport } from "@modelcontextprotocol/client";
import { shorten } from "../runtime/text/wording.js";
import { isObject, parseExactJson } from "../runtime/values/json.js";
import { type Event, type Message, maxMessages } from "./protocol.js";

const maxTextLength = 100_000;

/** The latest messages between the client and the server, and what the server logged. */
export class Traffic {
  messages: Message[] = [];
  readonly #emit: (event: Event) => void;
  #count = 0;

  constructor(emit: (event: Event) => void) {
    this.#emit = emit;
  }

  clear(): void {
    this.messages = [];
    this.#emit({ traffic: [], isAll: true });
  }

  log(line: string): void {
    const entry = parseExactJson(line);
    const { message = line, level } = isObject(entry) ? entry : {};
    const summary = typeof message === "string" ? message : line;
    this.#add({ direction: "log", summary, isError: level === "error", text: line });
  }

  /** Returns a transport that records every message that passes through `inner`. */
  wrap(inner: Transport): Transport {
    const pending = { sent: new Map<unknown, string>(), received: new Map<unknown, string>() };
    const record = (direction: "sent" | "received", message: JSONRPCMessage) => {
      const text = JSON.stringify(message);
      if ("method" in message) {
        const subject = message.params?.["name"] ?? message.params?.["uri"];
        const summary =
          typeof subject === "string" ? `${message.method} ${subject}` : message.method;
        if ("id" in message) pending[direction].set(message.id, summary);
        return this.#add({ direction, summary, isError: false, text });
      }
      const requests = pending[direction === "sent" ? "received" : "sent"];
      const isError = "error" in message || message.result["isError"] === true;
      const summary = `${isError ? "error from" : "result of"} ${requests.get(message.id) ?? "a request"}`;
      requests.delete(message.id);
      this.#add({ direction, summary, isError, text });
    };
    const outer: Transport = {
      start: () => inner.start(),
      close: () => inner.close(),
      send(message, options) {
        record("sent", message);
        return inner.send(message, options);
      },
    };
    inner.onclose = () => outer.onclose?.();
    inner.onerror = (error) => outer.onerror?.(error);
    inner.onmessage = (message, extra) => {
      record("received", message);
      outer.onmessage?.(message, extra);
    };
    return outer;
  }

  #add({ summary, text, ...rest }: Omit<Message, "id" | "time">): void {
    const message = {
      ...rest,
      id: ++this.#count,
      time: Date.now(),
      summary: shorten(summary, 200),
      text: shorten(text, maxTextLength),
    };
    if (this.messages.push(message) > maxMessages) this.messages.shift();
    this.#emit({ traffic: [message], isAll: false });
  }
}
