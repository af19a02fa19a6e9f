import { once } from "node:events";
import { createInterface } from "node:readline";
import { Readable } from "node:stream";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { shorten } from "../runtime/text/wording.js";
import { ownVersion } from "../workspace/version.js";
import type { Traffic } from "./traffic.js";

/** Whoever stands for the host and the person. */
export interface Listeners {
  readonly traffic: Traffic;
  readonly confirm: (question: string, signal: AbortSignal) => Promise<boolean>;
  readonly updated: (uri: string) => void;
}

export interface Command {
  readonly args: string[];
  readonly cwd: string;
  readonly env: Record<string, string>;
}

/** The server has its own limit for a call, and a person or a migration may take long. */
export const patiently = { timeout: 24 * 60 * 60_000 };

const mostLines = 30;

/** A server's process, and the client that talks to it. */
export class Child {
  readonly client = new Client(
    { name: "mcpgen-workbench", version: ownVersion },
    { capabilities: { elicitation: { form: {} } } },
  );
  readonly ended: Promise<unknown>;
  /** How long the person has taken over questions, which is no part of a call's time. */
  waitedMs = 0;
  readonly #transport;
  readonly #lines: string[] = [];

  constructor(command: Command, { traffic, confirm, updated }: Listeners) {
    const stdio = new StdioClientTransport({
      ...command,
      command: process.execPath,
      stderr: "pipe",
    });
    this.#transport = traffic.watching(stdio);
    const log = createInterface(
      stdio.stderr instanceof Readable ? stdio.stderr : Readable.from([]),
    );
    log.on("line", (line) => {
      if (line.trim() === "") return;
      traffic.log(line);
      if (this.#lines.push(shorten(line, 2000)) > mostLines) this.#lines.shift();
    });
    this.ended = once(log, "close");
    this.client.setNotificationHandler("notifications/resources/updated", ({ params }) =>
      updated(params.uri),
    );
    this.client.setRequestHandler("elicitation/create", async ({ params }, { mcpReq }) => {
      const start = performance.now();
      const isYes = await confirm(params.message, mcpReq.signal);
      this.waitedMs += performance.now() - start;
      return isYes ? { action: "accept", content: {} } : { action: "decline" };
    });
  }

  /** The last lines that it printed. */
  get output(): string {
    return this.#lines.join("\n");
  }

  start(signal: AbortSignal): Promise<void> {
    return this.client.connect(this.#transport, { ...patiently, signal });
  }

  async stop(): Promise<void> {
    await this.#transport.close();
    // A process that a handler started may hold the log open for ever.
    await Promise.race([this.ended, once(AbortSignal.timeout(5000), "abort")]);
  }
}
