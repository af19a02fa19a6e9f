import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { freshDatabase } from "../support/postgres.js";
import { cli, temporaryFolder } from "../support/project.js";
import { copyRelease, expectReplies, replies } from "../support/release.js";
import { connect } from "../support/server.js";
import { freshClone, machineWith } from "./machine.js";

const mcpgen = `node '${cli}'`;

test("the first release's project is upgraded with a real install, and a clone of it gives the same replies", async () => {
  const machine = await machineWith(process.execPath);
  const { succeed } = machine;
  const project = temporaryFolder();
  await copyRelease(project);
  writeFileSync(join(project, ".gitignore"), "node_modules\n");
  await succeed(project, `${mcpgen} upgrade`);
  await succeed(project, "npx mcpgen check");
  // The project's own copy of mcpgen now finds nothing to change.
  expect(await succeed(project, "npx mcpgen upgrade --no-install")).not.toMatch(/wrote|written/);

  const app = await freshClone(machine, project);
  await succeed(app, "npm ci --omit=dev");
  const start = (name, ...flags) => {
    const args = ["--import", "tsx", `generated/${name}/main.ts`, ...flags];
    return connect("1.x", { launch: { command: machine.node, args, cwd: app } });
  };
  const flags = ["--storage", "sqlite", "--database", "stored/library.db", "--role"];
  await expectReplies(await start("contacts"), replies.contacts);
  const clerk = await start("library", ...flags, "clerk", "--claim", "branch=north");
  await expectReplies(clerk, replies.clerk);
  await expectReplies(await start("library", ...flags, "admin"), replies.admin);
});

test("a PostgreSQL server is tested with SQLite, and installed and served without it", async () => {
  const machine = await machineWith(process.execPath);
  const { attempt, succeed } = machine;
  const app = temporaryFolder();
  mkdirSync(join(app, "specs"));
  writeFileSync(
    join(app, "specs/notes.yaml"),
    "mcpgen: 1\nname: notes\nstorage: postgres\nentities:\n  note: { tools: crud, fields: { title: string } }",
  );
  await succeed(app, `${mcpgen} init`);
  const { dependencies } = JSON.parse(readFileSync(join(app, "package.json"), "utf8"));
  expect(Object.keys(dependencies)).toEqual(["mcpgen-runtime", "pg", "tsx"]);
  // The runtime's types must not need those of a driver, also where libraries are checked.
  const { output } = await attempt(app, "npx tsc --skipLibCheck false");
  expect(output).not.toMatch(/^(generated|node_modules\/mcpgen-runtime)\//m);
  await succeed(app, "npm run typecheck && npm test");
  expect(await succeed(app, "npx mcpgen build")).toMatch(/It needs Node\.\n/);

  await succeed(app, "npm ci --omit=dev");
  const isInstalled = (name) => existsSync(join(app, "node_modules", name));
  expect(["better-sqlite3", "jose", "ws", "vitest", "pg"].filter(isInstalled)).toEqual(["pg"]);
  const env = { DATABASE_URL: await freshDatabase() };
  const programs = [["--import", "tsx", "generated/notes/main.ts"], ["dist/notes.mjs"]];
  for (const [at, args] of programs.entries()) {
    const server = await connect("2.x", { launch: { command: machine.node, args, cwd: app, env } });
    expect(await server.call("create_note", { title: "A" })).toEqual({ id: at + 1, title: "A" });
    await server.client.close();
    for (const [flags, name] of [
      ["--storage memory", "better-sqlite3"],
      ["--http 0 --ws", "ws"],
    ]) {
      const line = `DATABASE_URL='${env.DATABASE_URL}' node ${args.join(" ")} ${flags} </dev/null`;
      expect(await attempt(app, line)).toMatchObject({
        status: 2,
        stderr: expect.stringContaining(`install ${name}`),
      });
    }
  }
});
