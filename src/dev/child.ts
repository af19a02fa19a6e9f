import { Client } from "@modelcontextprotocol/client";
import { textOfResult } from "../hosts/launch.js";
import { maxTimeoutMs } from "../hosts/timeouts.js";
import { shorten } from "../runtime/text/wording.js";
import { isJson, isValues, type Values } from "../runtime/values/json.js";
import { ownVersion } from "../workspace/version.js";
import type { CleanupGuard } from "./cleanup-guard.js";
import { type Command, ServerProcess } from "./process.js";
import type { Reply } from "./protocol.js";
import type { Traffic } from "./traffic.js";

/** The callbacks that play the part of the host and the user. */
export interface Listeners {
  readonly traffic?: Traffic;
  readonly confirm: (question: string, signal: AbortSignal) => Promise<boolean>;
  readonly updated?: (uri: string) => void;
}

/**
 * The server enforces its own call timeout, and a confirmation or a migration can take a long time.
 */
const withoutTimeout = { timeout: maxTimeoutMs };

const maxLines = 30;

/** A server's process, and the client that talks to it. */
export class Child {
  readonly client = new Client(
    { name: "mcpgen-workbench", version: ownVersion },
    { capabilities: { elicitation: { form: {} } } },
  );
  readonly process: ServerProcess;
  /** The time spent waiting for confirmations, which does not count toward a call's duration. */
  waitedMs = 0;
  /** Whether the workbench has asked the process to stop. */
  isStopRequested = false;
  readonly #transport;
  readonly #lines: string[] = [];

  constructor(command: Command, cleanup: CleanupGuard, { traffic, confirm, updated }: Listeners) {
    this.process = new ServerProcess(command, cleanup, (line) => {
      if (line.trim() === "") return;
      traffic?.log(line);
      if (this.#lines.push(shorten(line, 2000)) > maxLines) this.#lines.shift();
    });
    this.#transport = traffic?.wrap(this.process) ?? this.process;
    this.client.setNotificationHandler("notifications/resources/updated", ({ params }) =>
      updated?.(params.uri),
    );
    this.client.setRequestHandler("elicitation/create", async ({ params }, { mcpReq }) => {
      const start = performance.now();
      const isYes = await confirm(params.message, mcpReq.signal);
      this.waitedMs += performance.now() - start;
      return isYes ? { action: "accept", content: {} } : { action: "decline" };
    });
  }

  /** The last lines that the server logged. */
  get output(): string {
    return this.#lines.join("\n");
  }

  start(signal: AbortSignal): Promise<void> {
    return this.client.connect(this.#transport, { ...withoutTimeout, signal });
  }

  async call(name: string, input: Values, signal: AbortSignal): Promise<Reply> {
    // `callTool` would first compile the output schema, which takes longer than most calls.
    const { content, structuredContent, isError } = await this.client.request(
      { method: "tools/call", params: { name, arguments: input } },
      { ...withoutTimeout, signal },
    );
    return {
      text: textOfResult({ content }),
      images: content.flatMap((block) =>
        block.type === "image" ? [{ mimeType: block.mimeType, data: block.data }] : [],
      ),
      files: content.flatMap((block) =>
        block.type === "resource" && "blob" in block.resource
          ? [{ uri: block.resource.uri, data: block.resource.blob }]
          : [],
      ),
      isError: isError ?? false,
      result:
        isJson(structuredContent) && isValues(structuredContent) ? structuredContent : undefined,
    };
  }

  stop(): Promise<void> {
    this.isStopRequested ||= this.process.exitReason === undefined;
    return this.process.close();
  }
}
