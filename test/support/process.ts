import { spawn } from "node:child_process";
import { once } from "node:events";
import { onTestFinished, vi } from "vitest";

/** A child process whose output is collected, and which ends with the test. */
export function launch({ command, args }, options = {}) {
  const child = spawn(command, args, options);
  const running = { child, stdout: "", stderr: "" };
  child.stdout.setEncoding("utf8").on("data", (text) => (running.stdout += text));
  child.stderr.setEncoding("utf8").on("data", (text) => (running.stderr += text));
  onTestFinished(() => void child.kill("SIGKILL"));
  return Object.assign(running, {
    exit: once(child, "close").then(([status]) => status),
    send: (...messages) =>
      child.stdin.write(
        messages
          .map(
            (it) => `${typeof it === "string" ? it : JSON.stringify({ jsonrpc: "2.0", ...it })}\n`,
          )
          .join(""),
      ),
    replies: () =>
      running.stdout
        .split("\n")
        .filter(Boolean)
        .map((line) => JSON.parse(line)),
  });
}

/** Waits until an assertion holds. The limit is there to end a failing test, not to time one. */
export function eventually(assertion) {
  return vi.waitFor(assertion, { timeout: 60_000, interval: 25 });
}

export function handshake(protocolVersion = "2025-11-25") {
  const params = { protocolVersion, capabilities: {}, clientInfo: { name: "test", version: "1" } };
  return [{ id: 0, method: "initialize", params }, { method: "notifications/initialized" }];
}

export function toolCall(id, name, args) {
  return { id, method: "tools/call", params: { name, arguments: args } };
}
