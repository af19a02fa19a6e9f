import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** Each input line lists the running process groups. The program cleans up when its input ends. */
const program = `
let groups = [];
require("node:readline")
  .createInterface(process.stdin)
  .on("line", (line) => (groups = JSON.parse(line)))
  .on("close", () => {
    for (const group of groups) try { process.kill(-group, "SIGKILL"); } catch {}
    require("node:fs").rmSync(process.argv[1], { recursive: true, force: true, maxRetries: 5 });
  });`;

/**
 * Owns the workbench's temporary folder and its server processes. A small separate process removes
 * both when the workbench exits, even after `kill -9`.
 */
export class CleanupGuard {
  /** A folder that only the current user can access. */
  readonly folder = mkdtempSync(join(tmpdir(), "mcpgen-dev-"));
  readonly #groups = new Set<number>();
  // The process is detached, so that a signal to the whole job does not kill it before it has
  // cleaned up.
  readonly #process = spawn(process.execPath, ["--eval", program, this.folder], {
    stdio: ["pipe", "ignore", "ignore"],
    detached: true,
    windowsHide: true,
    env: { ...process.env, NODE_OPTIONS: "" },
  });
  readonly #ended = once(this.#process, "exit");

  constructor() {
    this.#process.stdin.on("error", () => undefined);
  }

  /** Returns a function to call when the group has exited, because its id can then be reused. */
  watch(group: number): () => void {
    const send = () => void this.#process.stdin.write(`${JSON.stringify([...this.#groups])}\n`);
    this.#groups.add(group);
    send();
    return () => {
      this.#groups.delete(group);
      send();
    };
  }

  async close(): Promise<void> {
    this.#process.stdin.end();
    await this.#ended;
  }
}
