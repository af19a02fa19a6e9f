import type { IncomingMessage } from "node:http";
import type { Duplex } from "node:stream";
import { type WebSocket, WebSocketServer } from "ws";
import type { Service } from "../server/service.js";
import { serveConnection } from "./connection.js";
import { longestMessage, MessageTransport } from "./messages.js";

const pingMs = 30_000;

/** A message a frame. */
export class SocketTransport extends MessageTransport {
  readonly #socket: WebSocket;

  constructor(socket: WebSocket) {
    super();
    this.#socket = socket;
  }

  async start(): Promise<void> {
    const socket = this.#socket;
    // A peer that vanished without a word would hold its place for ever.
    let isAlive = true;
    const pings = setInterval(() => {
      if (!isAlive) socket.terminate();
      isAlive = false;
      socket.ping();
    }, pingMs).unref();
    socket.on("pong", () => (isAlive = true));
    socket.on("message", (data) => this.receive(Buffer.isBuffer(data) ? data.toString() : ""));
    socket.on("error", (error) => this.onerror?.(error));
    socket.once("close", () => {
      clearInterval(pings);
      void super.close();
    });
  }

  override async close(): Promise<void> {
    this.#socket.close(1001);
  }

  protected write(text: string): Promise<unknown> {
    return new Promise((resolve) => this.#socket.send(text, resolve));
  }
}

/** The open WebSockets of one server. */
export class Sockets<Store extends object> {
  readonly #service: Service<Store>;
  readonly #server = new WebSocketServer({
    noServer: true,
    maxPayload: longestMessage,
    handleProtocols: (offered) => offered.has("mcp") && "mcp",
  });
  readonly #open = new Map<SocketTransport, () => Promise<void>>();

  constructor(service: Service<Store>) {
    this.#service = service;
  }

  get count(): number {
    return this.#open.size;
  }

  accept(request: IncomingMessage, stream: Duplex, head: Buffer): void {
    this.#server.handleUpgrade(request, stream, head, (socket) => {
      const transport = new SocketTransport(socket);
      const connection = serveConnection(this.#service, transport);
      this.#open.set(transport, () => connection.close());
      socket.once("close", () => this.#open.delete(transport));
    });
  }

  /** Each socket gets the replies that it is owed first. */
  async close(): Promise<void> {
    await Promise.all(
      [...this.#open].map(async ([transport, close]) => {
        transport.stopReading();
        await transport.drained;
        await close();
      }),
    );
  }

  terminate(): void {
    for (const socket of this.#server.clients) socket.terminate();
  }
}
