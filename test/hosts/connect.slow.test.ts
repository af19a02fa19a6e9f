import { chmodSync, lstatSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { dirname } from "node:path";
import { parse } from "jsonc-parser";
import { beforeAll, expect, test } from "vitest";
import { cli, Project, run, temporaryFolder } from "../support/project.js";
import { connect } from "../support/server.js";
import { upstream } from "../support/upstream.js";

const secret = "s3cret-value-1234";
const spec = `mcpgen: 1
name: s
apis:
  crm: { url: { env: CRM_URL }, bearer: { env: CRM_TOKEN } }
entities:
  item: { tools: crud, fields: { name: string } }
tools:
  ping: { description: Pings., http: GET /ping }
`;
const project = new Project({ "specs/s.yaml": spec });
beforeAll(() => project.generate());

// Starting a server sends no request.
const unused = { CRM_URL: "http://crm.invalid", CRM_TOKEN: secret };

function mcpgen(args, variables = unused, cwd = project.root) {
  const home = temporaryFolder();
  const env = { HOME: home, USERPROFILE: home, APPDATA: home, XDG_CONFIG_HOME: home, ...variables };
  return run(process.execPath, [cli, "connect", ...args.split(" ")], { cwd, env });
}

/** Each host's variables, as its manual gives them. */
const editor = (text, env) =>
  text
    .replaceAll("${workspaceFolder}", project.root)
    .replace(/\$\{env:(\w+)\}/g, (_, name) => env[name] ?? "");
const claudeCode = (text, env) =>
  text.replace(
    /\$\{(\w+)(?::-(.*?))?\}/g,
    (all, name, fallback) =>
      ({ CLAUDE_PROJECT_DIR: project.root, ...env })[name] ?? fallback ?? all,
  );

function launched({ command, args, env = {} }, expand, PATH) {
  const variables = Object.entries(env).map(([name, value]) => [name, expand(value)]);
  return connect("1.x", {
    launch: {
      command: expand(command),
      args: args.map(expand),
      cwd: "/",
      env: { PATH, ...Object.fromEntries(variables) },
    },
  });
}

test.for([
  ["claude-code", ".mcp.json", "mcpServers", claudeCode],
  ["cursor --bundle", ".cursor/mcp.json", "mcpServers", editor],
  ["vscode", ".vscode/mcp.json", "servers", editor],
])("the entry of %s starts as written, and can be shared", async ([host, file, key, expand]) => {
  const api = await upstream();
  const env = { CRM_URL: api.url, CRM_TOKEN: secret };
  const { status, output } = await mcpgen(`${String(host)} --write`, env);
  expect([status, output]).toEqual([0, expect.stringContaining("s starts, and lists 6 tools.")]);
  const text = project.read(file);
  expect(text + output).not.toContain(secret);
  expect(text).not.toContain(project.root);
  const server = await launched(
    parse(text)[key].s,
    (it) => expand(it, env),
    dirname(process.execPath),
  );
  await server.call("ping");
  expect(api.requests[0].headers.authorization).toBe(`Bearer ${secret}`);
  await server.call("create_item", { name: host });
  expect(project.has(".data/s.db")).toBe(true);
});

test("Claude Desktop's entry needs no PATH, and takes its secrets from .env", async () => {
  // The shell has them, and Claude Desktop would not.
  const refused = await mcpgen("claude-desktop --write");
  expect(refused).toMatchObject({ status: 2, stdout: "" });
  expect(refused.stderr).toContain("s: Set the environment variable CRM_TOKEN");
  expect(refused.stderr).toContain(`set CRM_URL and CRM_TOKEN in ${project.path(".env")}`);
  expect(refused.stderr).toMatch(/^Claude Desktop does not pass on /m);

  const api = await upstream();
  project.write({ ".env": `CRM_URL=${api.url}\nCRM_TOKEN=${secret}\n` });
  const { stdout, output } = await mcpgen("claude-desktop --write --read-only", {});
  const text = readFileSync(/^Wrote (.*claude_desktop_config.json)\./.exec(stdout)[1], "utf8");
  expect(text + output).not.toContain(secret);
  const server = await launched(JSON.parse(text).mcpServers.s, (it) => it, "");
  await server.call("ping");
  expect(api.requests[0].headers.authorization).toBe(`Bearer ${secret}`);
  expect(await server.tool("create_item")).toBeUndefined();
});

test("--write goes through a link, and keeps the file's mode and all that it had", async () => {
  const before = '{\r\n\t"servers": {\r\n\t\t"other": {"command": "x"} // mine\r\n\t}\r\n}\r\n';
  project.write({ "real.json": before });
  chmodSync(project.path("real.json"), 0o600);
  symlinkSync("real.json", project.path("link.json"));
  expect(await mcpgen("vscode --write --config link.json --name items")).toMatchObject({
    status: 0,
  });
  expect(project.read("real.json")).toContain('{"command": "x"}, // mine\r\n\t\t"items": {\r\n');
  expect(lstatSync(project.path("link.json")).isSymbolicLink()).toBe(true);
  expect(statSync(project.path("real.json")).mode & 0o777).toBe(0o600);
});

test("without --write only the entry is on standard output, with paths from the folder above", async () => {
  const outer = new Project({ "api/package.json": "{}", "api/specs/s.yaml": spec });
  await outer.mcpgen("generate", "api/specs/s.yaml");
  const { stdout } = await mcpgen("cursor api/specs/s.yaml --storage memory", unused, outer.root);
  expect(JSON.parse(stdout).mcpServers.s.args).toEqual([
    "${workspaceFolder}/node_modules/tsx/dist/cli.mjs",
    "${workspaceFolder}/api/generated/s/main.ts",
    "--storage",
    "memory",
  ]);
  expect(outer.has(".cursor")).toBe(false);
});

test("a server that does not start is quoted without its secrets, and nothing is written", async () => {
  const broken = await new Project({
    "specs/s.yaml": `${spec}handlers: s.handlers.ts\n`,
    "specs/s.handlers.ts": "throw new Error(`Bad token ${process.env.CRM_TOKEN}`);\nexport {};",
  }).generate();
  const { status, output } = await mcpgen("cursor --write", unused, broken.root);
  expect([status, output]).toEqual([2, expect.stringContaining("Error: Bad token [redacted]")]);
  expect(output).not.toContain(secret);
  expect(broken.has(".cursor")).toBe(false);
});
