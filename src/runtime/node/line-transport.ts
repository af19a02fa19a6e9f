import type { Readable, Writable } from "node:stream";
import { ProtocolErrorCode } from "@modelcontextprotocol/server";
import { maxMessageLength, MessageTransport } from "../transports/messages.js";

/** A transport that sends one message per line, as stdio does. */
export class LineTransport extends MessageTransport {
  readonly #input: Readable;
  readonly #output: Writable;
  /** The line read so far. Undefined while the rest of an overlong line is being discarded. */
  #line: string | undefined = "";

  constructor(input: Readable, output: Writable) {
    super();
    this.#input = input;
    this.#output = output;
  }

  async start(): Promise<void> {
    this.#input.setEncoding("utf8").on("data", (chunk: string) => this.#read(chunk));
    this.#input.on("end", () => {
      this.#read("\n");
      this.stopReading();
    });
    for (const stream of [this.#input, this.#output]) stream.on("error", () => this.stopReading());
  }

  protected write(text: string): Promise<unknown> {
    return new Promise((resolve) => this.#output.write(`${text}\n`, resolve));
  }

  #read(chunk: string): void {
    for (const [index, piece] of chunk.split("\n").entries()) {
      if (index > 0) {
        if (this.#line?.trim()) this.receive(this.#line);
        this.#line = "";
      }
      if (this.#line === undefined) continue;
      this.#line += piece;
      if (this.#line.length <= maxMessageLength) continue;
      this.#line = undefined;
      this.refuse(
        ProtocolErrorCode.InvalidRequest,
        `A message may have at most ${maxMessageLength} characters`,
      );
    }
  }
}
