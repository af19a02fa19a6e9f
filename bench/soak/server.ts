import { fork } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { buildSync } from "esbuild";
import { mcpgen, temporaryProject } from "../support/project.js";

export const keys = { clerk: randomUUID(), guest: randomUUID() };

export interface Server {
  readonly url: URL;
  /** In MB, after garbage collection. */
  memory(): Promise<{ live: number; resident: number }>;
  stop(): Promise<void>;
}

/** Builds the server of `specs/` and starts it. Its warnings and errors go to `complain`. */
export async function startServer(
  flags: readonly string[],
  complain: (line: string) => void,
): Promise<Server> {
  const project = temporaryProject({
    "specs/stock.yaml": readFileSync("bench/soak/specs/stock.yaml", "utf8"),
  });
  for (const command of ["generate", "build"]) mcpgen(project, command);
  const probe = join(project, "probe.mjs");
  buildSync({ entryPoints: ["bench/soak/probe.ts"], outfile: probe });

  const child = fork(join(project, "dist/stock.mjs"), ["--http", "0", ...flags], {
    execArgv: ["--expose-gc", "--import", "./probe.mjs"],
    cwd: project,
    env: { ...process.env, CLERK_KEY: keys.clerk, GUEST_KEY: keys.guest },
    silent: true,
  });
  process.prependListener("exit", () => child.kill("SIGKILL"));
  const exit = once(child, "close");
  child.on("close", (status) => status === 0 || complain(`The server ended with ${status}`));
  const url = await new Promise<URL>((listening) => {
    if (!child.stderr) return;
    createInterface(child.stderr).on("line", (line) => {
      const found = /"Listening".*"url":"([^"]+)"/.exec(line)?.[1];
      if (found) listening(new URL(found));
      else if (!line.startsWith("{") || /"level":"(?:warn|error)"/.test(line)) complain(line);
    });
  });
  return {
    url,
    async memory() {
      child.send("memory");
      const [[live, resident]] = await once(child, "message");
      return { live: live / 1e6, resident: resident / 1e6 };
    },
    async stop() {
      child.kill("SIGTERM");
      await exit;
    },
  };
}
