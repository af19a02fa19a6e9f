import Sqlite from "better-sqlite3";
import { describe, expect, test } from "vitest";
import { freshMysqlDatabase, mysqlIfAny, runMysql } from "../support/mysql.js";
import { freshDatabase, runSql } from "../support/postgres.js";
import { Project, run } from "../support/project.js";
import { launchOf, start } from "../support/server.js";
import { databases } from "./inn.js";

const spec = ({ rules = "", fields = "", status = "", end = "ends" } = {}) => `mcpgen: 1
name: s
storage: [sqlite, postgres, ${mysqlIfAny.join()}]
entities:
  room: { fields: { beds: integer } }
  stay:
    tools: crud
    fields:
      room_id: { ref: room }
      code: { type: string, unique: true }
      people: integer
      starts: date
      ${end}: { type: date, optional: true${end === "ends" ? "" : ", renamedFrom: ends"} }
      status: { enum: [open, done], default: open${status} }
      ${fields}
    ${rules}
`;

const all = `checks: [people > 0, people <= room.beds, starts >= current_date - 36500]
    noOverlap: [{ per: [room_id], from: starts, to: ends }]`;
const header = "room_id,code,people,starts,ends,status\n";

describe.for(databases)("on %s", (storage) => {
  async function deployment(first) {
    const project = await new Project({ "specs/s.yaml": first }).generate();
    const database =
      storage === "postgres"
        ? await freshDatabase()
        : storage === "mysql"
          ? await freshMysqlDatabase()
          : project.path("s.db");
    const flags = ["--storage", storage, "--database", database];
    const command = async (...words) => {
      const { command: program, args } = launchOf(project, "s", [...flags, ...words]);
      return (await run(program, args, { cwd: project.root })).output;
    };
    const outsider = async (text) => {
      if (storage === "postgres") return runSql(database, text);
      if (storage === "mysql") return runMysql(database, text);
      const file = new Sqlite(database);
      try {
        return text.startsWith("select") ? file.prepare(text).raw().all() : void file.exec(text);
      } finally {
        file.close();
      }
    };
    const load = (entity, text) => (
      project.write({ "rows.csv": text }),
      command("load", entity, "rows.csv")
    );
    const change = (text, ...drops) => (
      project.write({ "specs/s.yaml": text }),
      project.generate(...drops)
    );
    await load("room", "beds\n2\n");
    return { project, flags, command, outsider, load, change };
  }

  test("a rule that is added over stored records names those that break it", async () => {
    const { project, command, outsider, load, change, flags } = await deployment(spec());
    await load(
      "stay",
      `${header}1,a,0,2026-01-01,2026-01-05,done\n1,b,3,2026-01-04,,open\n1,c,1,2027-01-01,2026-01-01,open\n1,d,1,1900-01-01,1900-01-02,open\n`,
    );
    const older = await start(project, "s", { flags });
    await change(spec({ rules: all, status: ", transitions: { open: [done] }" }));
    expect(await command("migrate")).toContain(
      "the rule `people > 0` is broken by stay 1; the rule `people <= room.beds` is broken by stay 2; " +
        "the rule of no overlap from starts to ends per room_id is broken by stay 1 with stay 2 and stay 3 (it ends before it starts). Nothing was changed.",
    );
    await older.call("update_stay", { stay_id: 1, people: 1, ends: "2026-01-04" });
    await outsider("update stays set people = 2 where id = 2; delete from stays where id = 3");
    expect(await command("migrate")).toContain("up to date");
    // It does not know the rules, so it must not write any more.
    expect(await older.codeOf("update_stay", { stay_id: 1, people: 9 })).toBe("unavailable");
    await expect(outsider("update stays set people = 0")).rejects.toThrow(/check|people > 0/);
    // On MySQL, only the store holds transitions and overlaps.
    const reopening = await outsider("update stays set status = 'open'").then(
      () => "taken",
      String,
    );
    expect(reopening).toMatch(storage === "mysql" ? "taken" : /status cannot/);

    const renamed = {
      rules: all.replace("to: ends", "to: until"),
      end: "until",
      fields: "note: string?",
    };
    await change(spec(renamed));
    expect(await command("migrate")).toContain("up to date");
    await outsider("update stays set status = 'open'");
    const extending = await outsider("update stays set until = null where id = 1").then(
      () => "taken",
      String,
    );
    expect(extending).toMatch(storage === "mysql" ? "taken" : /overlap/);
    await change(spec({ ...renamed, rules: "" }));
    await command("migrate");
    await outsider("update stays set until = null, people = 0");
  });

  test("load is held to the rules, and names the line or the record", async () => {
    const { load, outsider } = await deployment(
      spec({ rules: all, status: ", transitions: { open: [done] }" }),
    );
    const good = `${header}1,a,1,2026-01-01,2026-01-05,open\n`;
    for (const [row, problem] of [
      ["1,b,0,2026-02-01,2026-02-02,open", "rows.csv:3: This must hold: people > 0. Got people 0."],
      [
        "1,b,1,1900-02-01,1900-02-02,open",
        "rows.csv:3: This must hold: starts >= current_date - 36500.",
      ],
      [
        "1,b,1,2026-01-04,,open",
        storage === "mysql" ? "broken by stay 1 with stay 2" : "rows.csv:3: This overlaps stay",
      ],
      ["1,b,1,2026-02-01,2026-02-02,done", "rows.csv:3: A stay's status starts as open, not done."],
      ["1,b,3,2026-02-01,2026-02-02,open", "the rule `people <= room.beds` is broken by stay"],
    ])
      expect(await load("stay", `${good}${row}\n`)).toContain(problem);
    expect(await outsider("select id from stays")).toEqual([]);
    expect(await load("stay", good)).toContain("Loaded 1 record");
  });

  test("softDelete frees stored unique values, and is not taken away without consent", async () => {
    const fields = "gone_at: datetime?";
    const { project, flags, command, load, change, outsider } = await deployment(spec());
    await load("stay", `${header}1,a,1,2026-01-01,,open\n`);
    await change(spec({ fields, rules: "softDelete: gone_at" }));
    const server = await start(project, "s", { flags });
    await server.call("delete_stay", { stay_id: 1 });
    await server.call("create_stay", { room_id: 1, code: "a", people: 1, starts: "2026-01-01" });
    await change(
      spec({
        fields: "deleted_at: { type: datetime?, renamedFrom: gone_at }",
        rules: "softDelete: deleted_at",
      }),
    );
    await command("migrate");
    expect(await outsider("select code from stays")).toEqual([["a"], ["a"]]);

    const plain = spec({ fields: "deleted_at: datetime?" });
    await expect(change(plain)).rejects.toThrow("--allow-drop stay.deleted_at");
    await change(plain, "stay.deleted_at");
    expect(await command("migrate")).toContain("up to date");
    expect(String(await outsider("select id from stays"))).toBe("2");
  });
});

test.runIf(databases.includes("postgres"))(
  "copy takes deleted records and every state along",
  async () => {
    const rules = `softDelete: gone_at\n    ${all}`;
    const text = spec({
      rules,
      fields: "gone_at: datetime?",
      status: ", transitions: { open: [done] }",
    });
    const project = await new Project({
      "specs/s.yaml": text.replace("room: {", "room: { tools: crud,"),
    }).generate();
    const source = await start(project, "s");
    await source.call("create_room", { beds: 1 });
    const stay = { room_id: 1, code: "a", people: 1, starts: "2026-01-01" };
    await source.call("create_stay", stay);
    await source.call("delete_stay", { stay_id: 1 });
    await source.call("create_stay", stay);
    await source.call("update_stay", { stay_id: 2, status: "done" });
    const database = await freshDatabase();
    const { command, args } = launchOf(project, "s", [
      "--storage",
      "postgres",
      "--database",
      database,
      "copy",
      "sqlite",
    ]);
    expect((await run(command, args, { cwd: project.root })).output).toContain("Copied 3 records");
    expect(await runSql(database, "select status, gone_at is null from stays order by id")).toEqual(
      [
        ["open", false],
        ["done", true],
      ],
    );
  },
);
