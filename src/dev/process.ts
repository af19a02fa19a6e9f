import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import {
  deserializeMessage,
  type JSONRPCMessage,
  serializeMessage,
  type Transport,
} from "@modelcontextprotocol/client";
import type { CleanupGuard } from "./cleanup-guard.js";

export interface Command {
  readonly args: string[];
  readonly cwd: string;
  readonly env: Record<string, string>;
}

const graceMs = 2000;

/** Windows has no process groups. There, Node kills its child processes when it exits. */
const hasGroups = process.platform !== "win32";

/**
 * A server process as a stdio transport. The SDK's transport does not report the exit code, and
 * cannot kill processes that the server's handlers started.
 */
export class ServerProcess implements Transport {
  onclose?: Transport["onclose"];
  onerror?: Transport["onerror"];
  onmessage?: Transport["onmessage"];
  /** How the process ended, as a phrase such as "exited with code 3". Undefined while it runs. */
  exitReason: string | undefined;
  /** Settles when the process has ended and its log has been read. */
  readonly ended: Promise<void>;
  readonly #child: ChildProcessWithoutNullStreams;

  constructor({ args, ...options }: Command, cleanup: CleanupGuard, log: (line: string) => void) {
    const child = spawn(process.execPath, args, {
      ...options,
      detached: hasGroups,
      windowsHide: true,
    });
    this.#child = child;
    const unwatch = hasGroups && child.pid !== undefined ? cleanup.watch(child.pid) : undefined;
    child.stdin.on("error", (error) => this.onerror?.(error));
    createInterface(child.stderr).on("line", log);
    createInterface(child.stdout).on("line", (line) => {
      const message = parseMessage(line);
      if (message) this.onmessage?.(message);
      else log(line);
    });
    const closed = new Promise((resolve) => child.on("close", resolve));
    this.ended = new Promise<string>((resolve) => {
      child.on("error", ({ message }) => resolve(`could not be run (${message})`));
      child.on("exit", (code, signal) =>
        resolve(signal ? `was ended by ${signal}` : `exited with code ${code}`),
      );
    }).then(async (exitReason) => {
      this.exitReason = exitReason;
      this.#kill();
      unwatch?.();
      // A process that a handler has detached may hold the pipes open forever.
      await Promise.race([closed, sleep(graceMs, undefined, { ref: false })]);
      for (const pipe of [child.stdout, child.stderr]) pipe.destroy();
      this.onclose?.();
    });
  }

  get exitCode(): number | null {
    return this.#child.exitCode;
  }

  async start(): Promise<void> {
    if (this.exitReason !== undefined) throw new Error(`it ${this.exitReason}`);
  }

  async send(message: JSONRPCMessage): Promise<void> {
    this.#child.stdin.write(serializeMessage(message));
  }

  async close(): Promise<void> {
    this.#child.stdin.end();
    const timer = setTimeout(() => this.exitReason === undefined && this.#kill(), graceMs);
    await this.ended;
    clearTimeout(timer);
  }

  #kill(): void {
    const { pid } = this.#child;
    try {
      if (pid !== undefined && hasGroups) process.kill(-pid, "SIGKILL");
      else this.#child.kill("SIGKILL");
    } catch {
      // The group is empty already.
    }
  }
}

function parseMessage(line: string): JSONRPCMessage | undefined {
  try {
    return deserializeMessage(line);
  } catch {
    return undefined;
  }
}
