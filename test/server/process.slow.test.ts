import { readdirSync } from "node:fs";
import { parse } from "node:path";
import Sqlite from "better-sqlite3";
import { beforeAll, expect, test } from "vitest";
import { eventually, handshake, launch, toolCall } from "../support/process.js";
import { fixture, Project } from "../support/project.js";
import { launchOf, start, tsxLaunchOf } from "../support/server.js";

const files = {
  "specs/hr.yaml": fixture("specs/hr.yaml"),
  "specs/data/employees.csv": fixture("specs/data/employees.csv"),
};
const project = new Project(files);
const inMemory = tsxLaunchOf(project, "hr", ["--storage", "memory"]);

beforeAll(() => project.generate());

test.for(["1.x", "2.x"])(
  "a %s client hires, finds, pays and, after a restart, dismisses an employee",
  async (sdk) => {
    const flags = ["--database", `${sdk}.db`];
    const name = "Смирнов Николай Викторович";
    const before = await start(project, "hr", { sdk, flags });
    const { id } = await before.call("create_employee", { name, salary: 70_000 });
    expect(await before.all("search_employees", { query: "смирнов" })).toEqual([
      { id: 4, name, salary: 70_000 },
    ]);
    await before.call("update_salary", { employee_id: id, salary: 85_000 });
    await before.client.close();

    const after = await start(project, "hr", { sdk, flags });
    expect(await after.call("get_employee", { employee_id: id })).toEqual({
      id,
      name,
      salary: 85_000,
    });
    expect(await after.call("delete_employee", { employee_id: id })).toEqual({
      deleted: { id, name, salary: 85_000 },
    });
    expect(await after.call("search_employees")).toMatchObject({ total: 3 });
  },
);

test.for(["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"])(
  "revision %s: a handshake, a call and a closed input give the reply and exit 0",
  async (revision) => {
    const server = launch(inMemory);
    server.send(...handshake(revision), toolCall(1, "get_employee", { employee_id: 1 }));
    server.child.stdin.end();
    expect(await server.exit).toBe(0);
    expect(server.replies()).toMatchObject([
      { result: { protocolVersion: revision } },
      { id: 1, result: { structuredContent: { name: "Иван Иванов" } } },
    ]);
  },
);

test("a malformed or oversized line gets a protocol error, and the server reads on", async () => {
  const server = launch(inMemory);
  server.send(
    "{not json",
    '{"id": 7}',
    "x".repeat(17 * 2 ** 20),
    ...handshake(),
    toolCall(1, "get_employee", { employee_id: 2 }),
  );
  server.child.stdin.end();
  expect(await server.exit).toBe(0);
  expect(server.replies().map(({ id, error }) => [id, error?.code])).toEqual([
    [undefined, -32700],
    [7, -32600],
    [undefined, -32600],
    [0, undefined],
    [1, undefined],
  ]);
});

test("what a module prints, even as it is imported, stays out of standard output", async () => {
  const noisy = await new Project(files).generate();
  noisy.write({
    "generated/hr/store.ts": `${noisy.read("generated/hr/store.ts")}console.log("loaded"); process.stdout.write("raw");`,
  });
  const server = launch(tsxLaunchOf(noisy, "hr"));
  server.send(...handshake());
  server.child.stdin.end();
  await server.exit;
  expect(server.replies()).toHaveLength(1);
  expect(server.stderr).toBe("loaded\nraw");
});

test("started from the file system's root, it uses the project's database", async () => {
  const first = await start(project, "hr", { cwd: project.root });
  await first.call("create_employee", { name: "Ada" });
  const second = await start(project, "hr", { cwd: parse(project.root).root });
  expect(await second.call("search_employees", { name: "Ada" })).toMatchObject({ total: 1 });
  expect(project.read(".data/.gitignore")).toBe("*\n");
});

test
  .skipIf(process.platform === "win32")
  .for(["my data #1 100%.db", "C:\\data\\hr.db", "file:hr.db?mode=memory"])(
  "the database %s is a path, not a URL",
  async (name) => {
    const hr = await start(project, "hr", { env: { MCP_HR_DATABASE: name } });
    await hr.client.close();
    expect(readdirSync(project.root)).toContain(name);
  },
);

test("an acknowledged write survives kill -9", async () => {
  const flags = ["--database", "killed.db"];
  const server = launch(launchOf(project, "hr", flags));
  server.send(...handshake(), toolCall(1, "create_employee", { name: "Ada" }));
  await eventually(() => expect(server.replies()).toHaveLength(2));
  server.child.kill("SIGKILL");
  await server.exit;
  expect(
    await (await start(project, "hr", { flags })).call("get_employee", { employee_id: 4 }),
  ).toEqual({ id: 4, name: "Ada" });
});

test("on SIGTERM a call in flight is finished, and reads go on while it waits for a lock", async () => {
  const server = launch(launchOf(project, "hr", ["--database", "locked.db"]));
  server.send(...handshake());
  await eventually(() => expect(server.replies()).toHaveLength(1));
  const other = new Sqlite(project.path("locked.db")).exec("begin immediate");
  server.send(
    toolCall(1, "create_employee", { name: "Ada" }),
    toolCall(2, "get_employee", { employee_id: 1 }),
  );
  await eventually(() => expect(server.replies()).toHaveLength(2));
  server.child.kill("SIGTERM");
  other.close();
  expect(await server.exit).toBe(0);
  expect(server.replies().slice(1)).toMatchObject([
    { id: 2 },
    { id: 1, result: { structuredContent: { id: 4 } } },
  ]);
});

test("two servers that start at once load the data once and lose no write", async () => {
  const servers = await Promise.all(
    [1, 2].map(() => start(project, "hr", { flags: ["--database", "shared.db"] })),
  );
  await Promise.all(
    servers.flatMap((hr) =>
      Array.from({ length: 20 }, () => hr.call("create_employee", { name: "Ada" })),
    ),
  );
  expect(await servers[0].call("search_employees")).toMatchObject({ total: 43 });
});

test.for([
  [["--storage", "paper"], 'This server has no storage "paper". Use sqlite or memory.'],
  [["--colour"], "Unknown option '--colour'"],
  [["--database", "specs/hr.yaml"], "file is not a database"],
])("%j stops the start with a message and no stack", async ([flags, message]) => {
  const server = launch(launchOf(project, "hr", flags));
  expect(await server.exit).toBe(2);
  expect(server.stderr).toContain(message);
  expect(server.stderr).not.toMatch(/^\s+at /m);
});
