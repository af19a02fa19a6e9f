import { expect, test } from "vitest";
import { launch } from "../support/process.js";
import { Project, repository } from "../support/project.js";
import { tsx } from "../support/server.js";

test("a stack from a CommonJS package names the file, and does not quote its source", async () => {
  const project = new Project({
    "app/package.json": "{}",
    "app/handlers.ts": `const word = "swordfish"; export function fail() { throw new Error(String(word.length)); }`,
    "app/main.mts": `
      import { log } from ${JSON.stringify(`${repository}/src/runtime/log.ts`)};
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
