import { expect, onTestFinished, test, vi } from "vitest";
import { log } from "../../src/runtime/common/log.js";
import { launch } from "../support/process.js";
import { Project, repository } from "../support/project.js";
import { serve, tsx } from "../support/server.js";

test("a stack from a CommonJS package names the file, and does not quote its source", async () => {
  const project = new Project({
    "app/package.json": "{}",
    "app/handlers.ts": `const word = "swordfish"; export function fail() { throw new Error(String(word.length)); }`,
    "app/main.mts": `
      import { log } from ${JSON.stringify(`${repository}/src/runtime/common/log.ts`)};
      import { fail } from "./handlers.js";
      try { fail(); } catch (cause) { log.error("Failed", { cause }); }`,
  });
  const child = launch({
    command: process.execPath,
    args: ["--import", tsx, project.path("app/main.mts")],
  });
  expect(await child.exit).toBe(0);
  expect(JSON.parse(child.stderr).cause).toContain(`at fail (${project.path("app/handlers.ts")}`);
  expect(child.stderr).not.toContain("swordfish");
});

function captured() {
  const write = vi.spyOn(process.stderr, "write").mockReturnValue(true);
  onTestFinished(() => write.mockRestore());
  return () => write.mock.calls.map(([line]) => JSON.parse(line));
}

function logged(cause) {
  const lines = captured();
  log.error("Failed", { cause });
  return lines().at(-1).cause;
}

const headlines = (text) => text.split("\n").filter((line) => !/^\s+at /.test(line));

test("causes are logged in order, with their codes, and so are an aggregate's errors", () => {
  const refused = Object.assign(new Error("no answer"), { code: "ECONNREFUSED" });
  const all = new AggregateError([refused, "too late"], "all failed", { cause: 42 });
  expect(headlines(logged(new Error("outer", { cause: all })))).toEqual([
    "Error: outer",
    "Caused by: AggregateError: all failed",
    "Includes: [ECONNREFUSED] Error: no answer",
    "Includes: too late",
    "Caused by: 42",
  ]);
});

test("a cycle of causes, an endless chain and details that hold themselves all end", () => {
  const first = new Error("first");
  first.cause = new Error("second", { cause: first });
  expect(headlines(logged(first))).toEqual(["Error: first", "Caused by: Error: second"]);
  const endless = () => Object.defineProperty(new Error("more"), "cause", { get: endless });
  expect(headlines(logged(endless())).at(-1)).toBe("Further causes are left out.");
  const circular = { name: "loop" };
  circular.self = circular;
  expect(logged(circular)).toEqual({ name: "loop", self: "[circular]" });
});

test("a cause brings no credentials into the log", () => {
  const headers = { authorization: "Bearer swordfish" };
  const reply = { status: 502, message: "bad gateway", headers };
  const request = Object.assign(
    new Error("GET https://ann:swordfish@api.test/a?key=swordfish with Bearer swordfish1 failed", {
      cause: reply,
    }),
    { headers },
  );
  expect(headlines(logged(new Error("outer", { cause: request })))).toEqual([
    "Error: outer",
    "Caused by: Error: GET https://[redacted]@api.test/a?key=[redacted] with Bearer [redacted] failed",
    'Caused by: {"message":"bad gateway","status":502}',
  ]);
});

test("the cause of a handler's ToolError is logged, and not shown to the caller", async () => {
  const project = await new Project({
    "specs/s.yaml": `
mcpgen: 1
name: s
tools:
  fail: { custom: true, description: Fails., input: { code: string }, output: { ok: boolean } }
`,
    "specs/s.handlers.ts": `
import { ToolError } from "../generated/s/handlers.js";
export const tools = {
  fail({ code }) { throw new ToolError(code, "No.", { cause: new Error("why " + code) }); },
};`,
  }).generate();
  const [server, lines] = [await serve(project, "s"), captured()];
  for (const code of ["internal", "conflict", "unavailable"]) {
    expect(await server.failure("fail", { code })).toBe(`${code}: No.`);
    expect(lines().at(-1)?.cause).toContain(`why ${code}`);
  }
});
