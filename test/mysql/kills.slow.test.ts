import { once } from "node:events";
import { connect, createServer } from "node:net";
import { expect, onTestFinished, test } from "vitest";
import { freshMysqlDatabase, mysqlSchema, realMysql, runMysql } from "../support/mysql.js";
import { launch } from "../support/process.js";
import { Project } from "../support/project.js";
import { launchOf, open } from "../support/server.js";

const before = `mcpgen: 1
name: s
storage: mysql
entities:
  team: { tools: crud, fields: { name: string } }
  item:
    tools: [get, create]
    fields:
      team_id: { ref: team }
      left_hand: string
      right_hand: string
      count: integer
      state: { enum: [a, b] }
`;

// Two swaps, which would undo themselves if they ran twice, a conversion, and a new table with data.
const after = `${before}      code: { type: string, default: new }
  label: { tools: [get], data: labels.csv, fields: { text: string } }
`
  .replace("left_hand: string", "left_hand: { type: string, renamedFrom: right_hand }")
  .replace("right_hand: string", "right_hand: { type: string, renamedFrom: left_hand }")
  .replace("count: integer", "count: { type: string, unique: true }")
  .replace("enum: [a, b]", "enum: [a, b], renamedValues: { a: b, b: a }");

const rows = `insert into teams values (1, 'one');
  insert into items values (1, 1, 'L1', 'R1', 10, 'a'), (2, 1, 'L2', 'R2', 20, 'b')`;

const migrated = [
  { id: 1, team_id: 1, left_hand: "R1", right_hand: "L1", count: "10", state: "b", code: "new" },
  { id: 2, team_id: 1, left_hand: "R2", right_hand: "L2", count: "20", state: "a", code: "new" },
];

/** Passes a server's statements on, and calls `onWrite` after each that changes something lasting. */
async function startRelay(database, onWrite) {
  const url = new URL(database);
  const relay = createServer((client) => {
    const upstream = connect(Number(url.port), url.hostname);
    let isRehearsing = true;
    client.on("data", (packet) => {
      const text = packet.subarray(5).toString().replace(/^\W+/, "");
      isRehearsing &&= !text.includes("exists _mcpgen_progress");
      upstream.write(packet);
      if (!isRehearsing && /^(?:create|alter|drop|insert|replace|update|delete|commit)/.test(text))
        onWrite();
    });
    upstream.pipe(client);
    for (const socket of [client, upstream]) socket.on("error", () => undefined);
    client.on("close", () => upstream.end());
  }).listen(0, "127.0.0.1");
  await once(relay, "listening");
  onTestFinished(() => void relay.close());
  return `${Object.assign(new URL(database), { port: relay.address().port }).href}?ssl-mode=DISABLED`;
}

test.runIf(realMysql)(
  "on mysql, a migration that is killed after any statement goes on, and loses no row",
  async () => {
    const older = await new Project({ "specs/s.yaml": before }).generate();
    const newer = new Project({
      ...older.snapshot("specs"),
      "specs/s.yaml": after,
      "specs/labels.csv": "id,text\n1,x\n",
    });
    await newer.generate();
    const { command, args } = launchOf(newer, "s", []);
    const started = async (project, database) =>
      (await open(project, "s", { storage: "mysql", database })).backend;

    const schemas = new Set();
    let refusals = 0;
    for (let last = 1; ; last++) {
      const database = await freshMysqlDatabase();
      const old = await started(older, database);
      await runMysql(database, rows);
      let writes = 0;
      const url = await startRelay(
        database,
        () => ++writes === last && server.child.kill("SIGKILL"),
      );
      const server = launch({ command, args: [...args, "--database", url, "migrate"] });
      const status = await server.exit;

      // The server of before answers rightly or not at all.
      const seen = await old.store.items.get({ id: 1 }).then(
        ({ left_hand, state }) => left_hand + state,
        ({ code }) => code,
      );
      expect(["L1a", "unavailable"]).toContain(seen);
      refusals += Number(seen === "unavailable");
      await old.close();

      const { store, close } = await started(newer, database);
      expect({ last, items: (await store.items.search()).items }).toEqual({
        last,
        items: migrated,
      });
      expect((await store.labels.search()).items).toEqual([{ id: 1, text: "x" }]);
      await close();
      schemas.add(String(await runMysql(database, mysqlSchema)));
      if (status === 0) break;
      expect(server.child.signalCode).toBe("SIGKILL");
    }
    expect(schemas.size).toBe(1);
    expect(refusals).toBeGreaterThan(25);
  },
);

test.runIf(realMysql)(
  "on mysql, a failure that no rehearsal can foresee is named, and the next start goes on",
  async () => {
    const project = await new Project({ "specs/s.yaml": before }).generate();
    const database = await freshMysqlDatabase();
    const start = (it) => open(it, "s", { storage: "mysql", database });
    await start(project);
    await runMysql(
      database,
      `${rows}; create trigger frozen before update on items for each row signal sqlstate '45000' set message_text = 'frozen'`,
    );
    const newer = new Project({
      ...project.snapshot("specs"),
      "specs/s.yaml": after,
      "specs/labels.csv": "id,text\n",
    });
    await newer.generate();
    await expect(start(newer)).rejects.toThrow(
      /failed, and the migration is half applied, with no row lost.*: frozen/,
    );
    await expect(start(project)).rejects.toThrow("half applied, and is not this server's");
    await runMysql(database, "drop trigger frozen");
    expect((await (await start(newer)).backend.store.items.search()).items).toEqual(migrated);
  },
);
