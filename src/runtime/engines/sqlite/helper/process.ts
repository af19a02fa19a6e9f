import { type ChildProcess, spawn } from "node:child_process";
import { Socket } from "node:net";
import { ToolError } from "../../../common/errors.js";
import { tooMuchMemory } from "../../../query/limits.js";
import { libraryPaths, nativeDriver } from "../native/installed.js";
import { program } from "./program.js";
import type { Reply, Request, Success } from "./protocol.js";

/** The program comes as the first message, since it is too long for a command line. */
const loader = `process.once("message", ({ program, library, binding }) => {
  const module = {};
  new Function("module", "require", program)(module, require);
  module.exports.serve(require(library), binding);
  process.send({});
});`;

/**
 * A process with its own connection. The driver cannot interrupt a statement, so a slow one runs
 * here, where it can be killed and does not block other calls.
 */
export class HelperProcess {
  /** The version of the database that it has open. */
  version: number | undefined;
  readonly ready: Promise<unknown>;
  readonly #child: ChildProcess;
  readonly #exited: Promise<void>;
  #waiting: { resolve(reply: Reply): void; reject(error: Error): void } | undefined;
  #isAlive = true;

  constructor() {
    const child = spawn(process.execPath, ["--input-type=commonjs", "--eval", loader], {
      stdio: ["pipe", "pipe", "inherit", "ipc"],
      serialization: "advanced",
      windowsHide: true,
    });
    this.#child = child;
    let isTooLarge = false;
    child.stdout?.on("data", () => (isTooLarge = true));
    this.#exited = new Promise((resolve) => {
      const end = (cause: unknown) => {
        this.#isAlive = false;
        this.#waiting?.reject(isTooLarge ? tooMuchMemory() : helperLostError(cause));
        resolve();
      };
      child.on("error", end).on("close", (status, signal) => end(signal ?? status));
    });
    child.on("message", (reply: Reply) => this.#waiting?.resolve(reply));
    for (const pipe of [child.stdin, child.stdout]) if (pipe instanceof Socket) pipe.unref();
    this.ready = this.#exchange({ program, ...libraryPaths() });
  }

  get isAlive(): boolean {
    return this.#isAlive;
  }

  get isBusy(): boolean {
    return this.#waiting !== undefined;
  }

  /** Takes one request at a time. */
  async send(request: Request): Promise<Success> {
    const reply = await this.#exchange(request);
    if ("result" in reply) return reply;
    const { message, code } = reply;
    throw code === undefined ? new Error(message) : nativeDriver().errorWith(message, code);
  }

  /** Settles once the process is gone, and its locks with it. */
  kill(): Promise<void> {
    this.#isAlive = false;
    this.#child.ref();
    this.#child.kill("SIGKILL");
    return this.#exited;
  }

  /** The child keeps the server process alive only while a reply is pending. */
  async #exchange(message: object): Promise<Reply> {
    if (!this.#isAlive) throw helperLostError("it was stopped");
    const child = this.#child;
    child.ref();
    child.channel?.ref();
    try {
      return await new Promise<Reply>((resolve, reject) => {
        this.#waiting = { resolve, reject };
        child.send(message);
      });
    } finally {
      this.#waiting = undefined;
      if (this.#isAlive) child.unref();
      child.channel?.unref();
    }
  }
}

function helperLostError(cause: unknown): ToolError {
  return new ToolError(
    "unavailable",
    "The process that runs slow SQL has ended. Nothing was changed; it is safe to retry.",
    { cause },
  );
}
