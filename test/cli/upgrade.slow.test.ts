import { mkdirSync, readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { ownRuntimeRange } from "../../src/workspace/runtime-package.js";
import { withFields } from "../support/compile.js";
import { cli, Project, run } from "../support/project.js";
import { copyRelease, expectReplies, replies } from "../support/release.js";
import { connect, tsxLaunchOf } from "../support/server.js";
import { upstream } from "../support/upstream.js";

const oldRange = "file:vendor/mcpgen-runtime-0.2.0-000000000000.tgz";

/** A package inside another, so that it can have a node_modules of its own. */
class App {
  constructor() {
    this.outer = new Project();
    this.root = this.outer.path("app");
    mkdirSync(this.root);
  }

  path = (name) => this.outer.path(`app/${name}`);
  files = () => this.outer.snapshot("app", (file) => readFileSync(file, "latin1"));
  manifest = () => JSON.parse(this.outer.read("app/package.json"));
  mcpgen = (args, env) => run(process.execPath, [cli, ...args.split(" ")], { cwd: this.root, env });

  write(files) {
    for (const [name, text] of Object.entries(files)) this.outer.write({ [`app/${name}`]: text });
  }
}

async function released() {
  const app = new App();
  await copyRelease(app.root);
  return app;
}

async function current() {
  const app = new App();
  app.write({ "specs/s.yaml": withFields("name: string", "    tools: crud") });
  expect(await app.mcpgen("init --no-install")).toMatchObject({ status: 0 });
  return app;
}

async function expectRefusals(app, commands, message) {
  const before = app.files();
  for (const command of commands) {
    const { status, output } = await app.mcpgen(command);
    expect({ command, status }).toEqual({ command, status: 1 });
    expect(output.match(/\berror [a-z-]+: .*/g)).toEqual([expect.stringMatching(message)]);
    expect(output).toContain("mcpgen upgrade");
  }
  expect(app.files()).toEqual(before);
}

test("until the first release's project is upgraded, commands say so once and change nothing", async () => {
  const commands = ["generate", "check", "build", "init --no-install"];
  await expectRefusals(await released(), commands, /mcpgen 0\.1\.0 generated this project/);
});

test("another build of the runtime is refused, and upgrade replaces its tarball", async () => {
  const app = await current();
  app.outer.replace("app/package.json", ownRuntimeRange(), oldRange);
  app.outer.replace("app/specs/s.yaml", "name: string", "name: string\n      note: string?");
  app.write({
    [oldRange.replace("file:", "")]: "old",
    "vendor/mine.tgz": "mine",
    "node_modules/mcpgen-runtime/dist/fingerprint": "000000000000",
  });
  await expectRefusals(app, ["generate", "check"], /the installed mcpgen-runtime is not the one/);

  expect(await app.mcpgen("upgrade --no-install")).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/To finish the upgrade.*run: npm install\n$/),
  });
  const { dependencies, devDependencies } = app.manifest();
  expect(dependencies["mcpgen-runtime"]).toBe(ownRuntimeRange());
  expect(readdirSync(app.path("vendor")).map((name) => `file:vendor/${name}`)).toEqual([
    devDependencies.mcpgen,
    ownRuntimeRange(),
    "file:vendor/mine.tgz",
  ]);
  expect((await app.mcpgen("check")).stderr).toContain("run `npm install` or `npx mcpgen upgrade`");
});

test("output of a later version is left alone, by upgrade too", async () => {
  const app = await current();
  app.outer.replace("app/generated/manifest.json", /"mcpgen": "[^"]*"/, '"mcpgen": "0.10.0"');
  await expectRefusals(app, ["generate", "upgrade --no-install"], /0\.10\.0.*this is the older/);
});

test("an upgrade whose install fails changes nothing, and the old server still answers", async () => {
  const app = await released();
  const before = app.files();
  const registry = await upstream((response) => response.writeHead(503).end());
  const env = {
    npm_config_registry: registry.url,
    npm_config_cache: app.outer.path("cache"),
    npm_config_local_prefix: undefined,
    npm_config_fetch_retries: "0",
  };
  expect(await app.mcpgen("upgrade", env)).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/503[^]*npm install failed[^]*run `npx mcpgen upgrade` again/),
  });
  expect(app.files()).toEqual(before);
  const old = await connect("1.x", { launch: tsxLaunchOf(app, "contacts") });
  await expectReplies(old, replies.contacts);
});

test("an upgrade stops at a spec's error before it touches a file, and takes --allow-drop", async () => {
  const app = await current();
  app.outer.replace("app/generated/manifest.json", /"mcpgen": "[^"]*"/, '"mcpgen": "0.1.9"');
  app.outer.replace("app/specs/s.yaml", "name: string", "size: integer?");
  const before = app.files();
  expect(await app.mcpgen("upgrade --no-install")).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("--allow-drop item.name"),
  });
  expect(app.files()).toEqual(before);
  const allowed = await app.mcpgen("upgrade --no-install --allow-drop item.name");
  expect(allowed).toMatchObject({ status: 0 });
  expect(await app.mcpgen("check")).toMatchObject({ status: 0 });
});

test.for([
  ["package-lock.json", "npm install --save-prod"],
  ["pnpm-lock.yaml", "pnpm add --save-prod"],
  ["yarn.lock", "yarn add"],
])("beside %s, a driver that only mcpgen brings is named with `%s`", async ([lockfile, add]) => {
  const app = await current();
  expect(Object.keys(app.manifest().dependencies)).toEqual([
    "better-sqlite3",
    "mcpgen-runtime",
    "tsx",
  ]);
  expect(await app.mcpgen("generate")).toMatchObject({ status: 0, stderr: "" });
  app.write({ [lockfile]: "" });
  app.outer.replace("app/specs/s.yaml", "entities:", "storage: [sqlite, postgres]\nentities:");
  expect(await app.mcpgen("generate")).toMatchObject({
    status: 0,
    stderr: expect.stringMatching(new RegExp(`needs pg; run: ${add} '?pg@`)),
  });
});
