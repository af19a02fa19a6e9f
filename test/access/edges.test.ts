import { EventEmitter } from "node:events";
import Database from "better-sqlite3";
import { expect, onTestFinished, test, vi } from "vitest";
import { ToolError } from "../../src/runtime/common/errors.js";
import { SocketTransport } from "../../src/runtime/node/http/websocket.js";
import { Subscriptions } from "../../src/runtime/resources/subscriptions.js";
import { head } from "../support/compile.js";
import { Project } from "../support/project.js";
import { open, serveOpened } from "../support/server.js";

const generated = (spec) => new Project({ "specs/s.yaml": head + spec }).generate();

const teams = await generated(`discovery: on_demand
audit: { file: ../audit.jsonl }
entities:
  folder:
    tools: [search, create, update]
    unique: [[team, name]]
    fields: { team: string, name: string, code: { type: string?, unique: true }, cost: integer? }
    access:
      admin: all
      member: { can: [read, create, update], where: { team: { claim: team } }, hide: [cost] }
  label:
    key: [folder_id, keyword]
    tools: [search, create, delete]
    fields: { folder_id: { ref: folder }, keyword: string }
    access:
      admin: all
      member: { can: [read, create], where: { folder.team: { claim: team } } }
tools:
  set_cost:
    sql: update folders set cost = :new_cost where name = :name
    description: Sets a cost.
    writes: true
    input: { name: string, new_cost: integer }
    roles: [admin]
`);

const write = (name, args) => ["call_write_tool", { name, arguments: args }];

async function inTeams() {
  const opened = await open(teams, "s");
  const { folders, labels } = opened.backend.store;
  await folders.create({ team: "red", name: "Own" });
  await folders.create({ team: "blue", name: "Merger", code: "c" });
  await labels.create({ folder_id: 2, keyword: "urgent" });
  const as = (role) => serveOpened(opened, { role, claims: { team: "red" } });
  return { admin: await as("admin"), member: await as("member") };
}

test("a conflict does not tell what another team's records are called", async () => {
  const { member } = await inTeams();
  for (const [tool, args, field, taken] of [
    ["create_label", { folder_id: 2 }, "keyword", "urgent"],
    ["create_folder", { team: "blue" }, "name", "Merger"],
    ["create_folder", { team: "blue", code: "c" }, "name", "Merger"],
    ["update_folder", { folder_id: 1, team: "blue" }, "name", "Merger"],
  ])
    expect(await member.failure(...write(tool, { ...args, [field]: taken }))).toBe(
      await member.failure(...write(tool, { ...args, [field]: "free" })),
    );
  expect(await member.failure(...write("create_folder", { team: "red", name: "Own" }))).toMatch(
    /^conflict: /,
  );
});

test("the audit keeps a refused call's key, and no argument for a hidden field", async () => {
  const { admin, member } = await inTeams();
  await member.failure(...write("delete_label", { folder_id: 2, keyword: "urgent" }));
  await admin.call(...write("set_cost", { name: "Own", new_cost: 7 }));
  const lines = teams.read("audit.jsonl").trim().split("\n").slice(-2);
  expect(lines.map((line) => JSON.parse(line))).toMatchObject([
    { outcome: "forbidden", key: { folder_id: 2, keyword: "urgent" } },
    { outcome: "ok", arguments: { name: "Own", new_cost: "[redacted]" } },
  ]);
});

test("a caller without a role has what is not restricted, unless entities have rules", async () => {
  const project = await generated(`entities:
  note: { tools: [get, delete], fields: { text: string } }
tools:
  delete_note: { delete: note, roles: [admin] }
`);
  const toolsIn = async (source) => {
    const { service } = await open(source, "s");
    return [
      ...service.callerContextFor({ id: "a", roles: ["other"], claims: {} }).catalog.tools.keys(),
    ];
  };
  expect(await toolsIn(project)).toEqual(["get_note"]);
  expect(await toolsIn(teams)).toEqual([]);
});

test("in an unmanaged table, a reference to an unseen record is refused like one to none", async () => {
  const project = await generated(`storage: { type: sqlite, path: ../shop.db, managed: false }
entities:
  shop:
    fields: { owner: string }
    access: { seller: { where: { owner: { claim: sub } } } }
  offer:
    fields: { shop_id: { ref: shop } }
    tools: [create]
    access: { seller: all }
`);
  new Database(project.path("shop.db"))
    .exec(
      `create table shops (id integer primary key, owner text not null);
       create table offers (id integer primary key, shop_id integer not null references shops);
       insert into shops values (1, 'other')`,
    )
    .close();
  const seller = await serveOpened(await open(project, "s", { storage: "sqlite" }), {
    role: "seller",
    claims: { sub: "me" },
  });
  for (const id of [1, 2])
    expect(await seller.failure("create_offer", { shop_id: id })).toContain(
      `invalid_input: shop_id: no shop has id ${id}.`,
    );
});

test.for([
  ["unavailable", 1],
  ["forbidden", 0],
])("a subscription whose read is %s leaves %d retries waiting", async ([code, timers]) => {
  vi.useFakeTimers({ toFake: ["setTimeout"] });
  const quiet = vi.spyOn(process.stderr, "write").mockReturnValue(true);
  onTestFinished(() => {
    vi.useRealTimers();
    quiet.mockRestore();
  });
  const subscriptions = new Subscriptions(undefined);
  const failing = () => Promise.reject(new ToolError(code, "No."));
  for (const uri of ["a://1", "a://2", "a://3"]) subscriptions.add("", uri, failing, () => {});
  await new Promise((swept) => {
    subscriptions.add("", "a://last", () => Promise.resolve(Math.random()), swept);
    subscriptions.changed();
  });
  expect(vi.getTimerCount()).toBe(timers);
});

test("a socket that leaves its pongs unread is dropped", async () => {
  const socket = Object.assign(new EventEmitter(), { bufferedAmount: 0, terminate() {} });
  const terminate = vi.spyOn(socket, "terminate");
  await new SocketTransport(socket).start();
  socket.emit("ping");
  expect(terminate).not.toHaveBeenCalled();
  socket.bufferedAmount = 17 * 2 ** 20;
  socket.emit("ping");
  expect(terminate).toHaveBeenCalled();
  socket.emit("close");
});
