import { rmSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { importedDatabase, recordFile, specFile } from "../support/update.js";

const staff = `
  create table teams (id integer primary key, name text not null);
  create table people (
    id integer primary key, name text not null, salary integer, pin text, note text,
    team_id integer references teams (id), fax text
  );
  insert into teams values (1, 'Core');
  insert into people values (1, 'Ada', 5000, 'a123', 'Hello', 1, 'none');`;

const alter = (...clauses) =>
  clauses
    .flat()
    .map((it) => `alter table people ${it};`)
    .join("");
const hidePin = (it) => it.edit("pin: string?", "pin: { type: string?, hidden: true }");
const remove = (it, field) => {
  it.edit(new RegExp(`      ${field}: .*\n`), "");
  it.edit(new RegExp(`, ${field}\\b`, "g"), "");
};
const typed = { tools: "typed" };
const queried = { tools: "query" };

describe("renames", () => {
  test.for([
    ["between the same neighbours", ["rename note to memo"], { note: "memo" }],
    ["of two neighbours", ["rename pin to a", "rename note to b"], { pin: "a", note: "b" }],
    [
      "of the last column, by its values",
      ["rename fax to telex", "add phone text"],
      { fax: "telex" },
    ],
    ["of a reference", ["rename team_id to squad"], { team_id: "squad" }],
    ["only of case", ["rename note to Note"], {}],
  ])("a rename %s keeps the field's name", async ([, clauses, columns]) => {
    const it = await importedDatabase(staff, typed);
    const { entities, tools } = it.spec;
    await it.run(alter(clauses));
    await it.update();
    const { fields } = it.spec.entities.person;
    expect(Object.keys(fields)).toEqual(
      expect.arrayContaining(Object.keys(entities.person.fields)),
    );
    const stored = Object.entries(fields).flatMap(([name, { column }]) =>
      column ? [[name, column]] : [],
    );
    expect(Object.fromEntries(stored)).toEqual(columns);
    expect(it.spec.tools.get_person.returns).toEqual(
      expect.arrayContaining(tools.get_person.returns),
    );
  });

  test("a last column that is dropped is not taken for one that is added", async () => {
    const it = await importedDatabase(staff, typed);
    await it.run(alter("drop fax", "add nickname text"));
    await it.update();
    expect(it.spec.entities.person.fields.nickname).toBe("string?");
    expect(it.text).not.toContain("fax");
  });

  test("a column can be renamed twice, and back", async () => {
    const it = await importedDatabase(staff, queried);
    for (const [from, to] of [
      ["note", "memo"],
      ["memo", "aside"],
      ["aside", "note"],
    ]) {
      await it.run(alter(`rename ${from} to ${to}`));
      await it.update();
      expect(it.spec.entities.person.fields.note.column).toBe(to === "note" ? undefined : to);
    }
  });

  test("a new column does not take the name of a field that was renamed from it", async () => {
    const it = await importedDatabase(staff, queried);
    await it.run(alter("rename note to memo"));
    await it.update();
    await it.run(alter("add note text"));
    await it.update();
    expect(it.spec.entities.person.fields).toMatchObject({
      note: { column: "memo" },
      note_2: { column: "note" },
    });
  });

  test("a table that is referred to keeps its entity, and an unrelated one does not", async () => {
    const it = await importedDatabase(
      `${staff} create table tags (id integer primary key, name text);`,
    );
    await it.run(`pragma foreign_keys = on; alter table teams rename to squads; drop table tags;
      create table colors (id integer primary key, name text)`);
    await it.update();
    expect(Object.keys(it.spec.entities).sort()).toEqual(["color", "person", "team"]);
    expect(it.spec.entities.team.table).toBe("squads");
  });
});

describe("what callers must not see", () => {
  test("a hidden column stays hidden under a harmless name", async () => {
    const it = await importedDatabase(staff.replace("pin", "password"), typed);
    await it.run(alter("rename password to word"));
    await it.update();
    expect(it.spec.entities.person.fields.password).toEqual({
      type: "string?",
      hidden: true,
      column: "word",
    });
    expect(it.text.match(/\bword\b/g)).toHaveLength(1);
  });

  test("a removed column stays removed under another name", async () => {
    const it = await importedDatabase(staff, typed);
    remove(it, "salary");
    await it.run(alter("rename salary to pay"));
    const { notes } = await it.update();
    expect(it.text).not.toMatch(/salary|pay/);
    expect(notes).toEqual([
      "`people.pay` is taken for `salary`, which you removed, and stays out.",
    ]);
  });

  test.for([
    ["hidden", hidePin],
    ["removed", (it) => it.edit(/      pin: .*\n/, "")],
  ])("a %s column is not served when it takes the place of a visible one", async ([, guard]) => {
    const it = await importedDatabase(staff, queried);
    guard(it);
    await it.run(alter("drop note", "rename pin to notes"));
    expect((await it.refusals()).join("\n")).toContain(
      "`people.note` is gone from the source, and `notes` may be its new name or that of `pin`, which callers must not see",
    );
  });

  test("a new column that may be a removed one is hidden", async () => {
    const it = await importedDatabase(staff, queried);
    it.edit(/      pin: .*\n/, "");
    await it.run(alter("add code text") + "update people set code = pin;" + alter("drop pin"));
    await it.update();
    expect(it.text).toContain(
      "      # Hidden from callers, because it may be pin, renamed.\n      code: { type: string?, hidden: true }\n",
    );
  });

  test("a new column with a similar name does not clear a removed one's successor", async () => {
    const it = await importedDatabase(staff, queried);
    it.edit(/      fax: .*\n/, "");
    await it.run(alter("rename fax to line", "add fax_note text"));
    await it.update();
    expect(it.spec.entities.person.fields.line).toEqual({ type: "string?", hidden: true });
  });

  test("a visible field does not follow its column to a secret's name", async () => {
    const it = await importedDatabase(staff, typed);
    await it.run(alter("rename note to api_token"));
    await it.update();
    expect(it.spec.entities.person.fields.api_token.hidden).toBe(true);
    expect(it.text).not.toMatch(/\bnote\b/);
  });

  test("a removed table stays out when it is renamed, or gone for a while", async () => {
    const payroll = (name) =>
      `create table ${name} (id integer primary key, iban text, net integer);`;
    const it = await importedDatabase(staff + payroll("payslips"), queried);
    it.edit(/  payslip:\n(?: {4}.*\n)+\n/, "");
    const { text } = it;
    for (const sql of [
      "alter table payslips rename to wages",
      "drop table wages",
      payroll("wages"),
    ]) {
      await it.run(sql);
      await it.update();
      expect(it.text).toBe(text);
    }
  });

  test("an excluded table is not served under a new name", async () => {
    const it = await importedDatabase(`${staff} create table logs (line text);`, {
      exclude: ["logs"],
    });
    await it.run("alter table logs rename to journal");
    expect((await it.update()).findings.join()).toContain("`journal` is left out");
    expect(it.text).not.toContain("journal");
  });

  test("in a spec with roles, a new table waits for the user to say who may use it", async () => {
    const it = await importedDatabase(staff, queried);
    it.edit(/^  (?:person|team):\n/gm, "$&    access: { admin: all }\n");
    await it.run("create table rooms (id integer primary key, floor integer)");
    expect((await it.update()).findings.join()).toContain("--add 'rooms'");
    expect(it.text).not.toContain("room");
    const { findings } = await it.attempt({ add: ["rooms"] });
    expect(findings).toEqual([expect.stringContaining("`room` names no role under `access`")]);
    it.edit("  room:\n", "$&    access: { admin: all }\n");
    expect((await it.update()).findings).toEqual([]);
  });

  test("no new tool bypasses the conditions that the user gave the others", async () => {
    const it = await importedDatabase(staff, typed);
    it.append("  search_teams: { search: team, where: { name: Core } }\n");
    await it.run("alter table teams add budget_total integer");
    await it.update();
    expect(it.spec.entities.team.fields.budget_total).toBe("integer?");
    expect(it.spec.entities.team.tools).toBeUndefined();
    expect(it.text).not.toContain("aggregate_teams");
  });
});

describe("the user's own names and edits", () => {
  test("renamed entities, fields, relations and tools are followed", async () => {
    const it = await importedDatabase(staff, typed);
    it.edit("  person:\n", "  colleague:\n    table: people\n");
    it.edit(/(get|search|aggregate): person/g, "$1: colleague");
    it.edit("people: person.team_id", "members: colleague.team_id");
    it.edit("get_person:", "get_colleague:");
    it.edit("search_people:", "find_colleagues:");
    it.edit("      note: string?", "      remark: { type: string?, column: note }");
    it.edit(/, note\b/g, ", remark");
    await it.run(`${alter("drop fax", "add city text")}
      create table desks (id integer primary key, person_id integer references people (id))`);
    await it.update();
    const { entities, tools } = it.spec;
    expect(entities.desk.fields.person_id.ref).toBe("colleague");
    expect(entities.team.relations).toEqual({ members: "colleague.team_id" });
    expect(tools.find_colleagues.filters).toEqual(expect.arrayContaining(["remark", "city"]));
    expect(tools.get_colleague.returns).toContain("city");
    expect(it.text).not.toMatch(/fax|search_people|get_person/);
  });

  test("a new reference to a removed entity is a plain field", async () => {
    const it = await importedDatabase(
      `${staff} create table rooms (code text primary key not null);`,
      typed,
    );
    it.edit(/  room:\n(?: {4}.*\n)+\n/, "");
    await it.run(alter("add room text references rooms (code)"));
    await it.update();
    expect(it.spec.entities.person.fields.room).toBe("string?");
  });

  test("a dropped column that the user still names is theirs to decide, at each place", async () => {
    const it = await importedDatabase(staff, typed);
    it.edit(/^  (?:person|team):\n/gm, "$&    access: { admin: all }\n");
    it.edit("access: { admin: all }", "access: { guest: { hide: [salary] } }");
    it.append(`
  rich: { search: person, where: { salary: { gte: 1 } } }
resources:
  card: { uri: "person://{person_id}", entity: person, returns: [name, salary] }
`);
    await it.run(alter("drop salary", "add city text"));
    const lines = it.text.split("\n");
    const places = (await it.refusals()).map((finding) => {
      expect(finding).toContain(
        "needs-decision: `salary` is gone from the source, and is still named here",
      );
      return lines[Number.parseInt(finding) - 1].trim().split(":")[0];
    });
    expect(places).toHaveLength(3);
    expect(new Set(places)).toEqual(new Set(["access", "card", "rich"]));
  });

  test.for([
    ["a description", "note: { type: string?, description: Free text. }", "holds edits of yours"],
    ["a comment", "note: string? # Ask first", "holds your `# Ask first`"],
  ])("a dropped column with %s is not removed", async ([, line, message]) => {
    const it = await importedDatabase(staff, queried);
    it.edit("note: string?", line);
    await it.run(alter("drop note"));
    expect(await it.refusals()).toEqual([expect.stringContaining(message)]);
    it.edit(`      ${line}\n`, "");
    expect((await it.update()).findings).toEqual([]);
  });

  test("where both sides changed a type, the user's stays, and is pointed out once", async () => {
    const it = await importedDatabase(
      "create table items (id integer primary key, size integer, weight integer)",
      queried,
      "postgres",
    );
    it.edit("size: integer?", "size: string?");
    await it.run(
      "alter table items alter size type numeric(5, 1), alter weight type numeric(5, 1), alter weight set not null",
    );
    expect((await it.update()).findings).toEqual([
      expect.stringMatching(/kept-edit: your `type` is kept.*decimal/),
    ]);
    expect(it.spec.entities.item.fields).toMatchObject({
      size: "string?",
      weight: { type: "decimal", scale: 1 },
    });
    expect((await it.update()).findings).toEqual([]);
  });

  test("a raw statement that the database can no longer run is reported", async () => {
    const it = await importedDatabase(staff, queried);
    it.append("  notes: { sql: select note from people, output: { note: string? } }\n");
    await it.run(alter("rename note to memo"));
    expect((await it.update()).findings).toEqual([expect.stringContaining("database-drift")]);
  });

  test("an entity in an included file is changed there", async () => {
    const it = await importedDatabase(staff, queried);
    const [person] = /  person:\n(?: {4}.*\n)+/.exec(it.text);
    it.edit(`${person}\n`, "");
    it.append("include: parts/people.yaml\n");
    it.project.write({ "specs/parts/people.yaml": `entities:\n${person}` });
    const { text } = it;
    await it.run(alter("add city text"));
    await it.update();
    expect(it.text).toBe(text);
    expect(it.project.read("specs/parts/people.yaml")).toBe(
      `entities:\n${person}      city: string?\n`,
    );
  });
});

describe("options", () => {
  test("a table that was renamed out of --only is asked about", async () => {
    const it = await importedDatabase(staff, { only: ["teams", "people"], ...queried });
    await it.run("alter table people rename to staff");
    expect((await it.refusals()).join()).toContain("`--only people` no longer matches anything");
    await it.update({ only: ["staff"] });
    expect(it.spec.entities.person.table).toBe("staff");
  });

  test("a required secret takes the create tool away, and says why", async () => {
    const table = (more) => `create table users (id integer primary key, name text${more});`;
    const it = await importedDatabase(table(""), { write: true, ...typed });
    const { text } = it;
    await it.run(`drop table users; ${table(", password text not null")}`);
    await it.update();
    expect(it.text).toContain(
      "    # There is no create tool, because callers cannot set password.\n    tools: [get, search, update, delete]\n",
    );
    await it.run("alter table users drop password");
    await it.update();
    expect(it.text).toBe(text);
  });

  test("those of the first import are remembered, and a fifth table does not change the tools", async () => {
    const table = (name) => `create table ${name} (id integer primary key, label text);`;
    const it = await importedDatabase(
      ["app_a", "app_b", "app_c", "app_d", "app_old", "other"].map(table).join(""),
      {
        only: ["app_*"],
        exclude: ["*_old"],
        write: true,
      },
    );
    await it.run(["app_e", "app_e_old", "another"].map(table).join(""));
    await it.update();
    const { entities } = it.spec;
    expect(Object.keys(entities).join()).toBe("app_a,app_b,app_c,app_d,app_e");
    expect(Object.values(entities).map(({ tools }) => tools)).toEqual(Array(5).fill("crud"));
  });

  test("a new --write or --tools reaches the entities whose tools the user has not chosen", async () => {
    const it = await importedDatabase(staff, queried);
    await it.update({ tools: "both" });
    expect(it.spec.tools.get_person.returns).toContain("team.name");
    it.edit("  team:\n", "  team:\n    tools: [get]\n");
    expect((await it.update({ write: true })).findings).toEqual([
      expect.stringContaining("your `tools` is kept"),
    ]);
    expect(it.spec.entities.person.tools).toContain("create");
    expect(it.spec.entities.team.tools).toEqual(["get"]);
  });

  test("--add brings back what was removed, and a mistyped or narrowing option is refused", async () => {
    const it = await importedDatabase(staff, typed);
    const { text } = it;
    remove(it, "salary");
    await it.update({ add: ["peo*"] });
    expect(it.text).not.toContain("salary");
    await it.update({ add: ["people.salary"] });
    expect(it.text).toBe(text);
    await expect(it.update({ add: ["people.slary"] })).rejects.toThrow(
      "nothing in the source matches",
    );
    await expect(it.update({ exclude: ["teem"] })).rejects.toThrow("no table matches");
    await expect(it.update({ only: ["teams"] })).rejects.toThrow("would remove all the rest");
  });

  test("another database is refused", async () => {
    const it = await importedDatabase(staff);
    await it.run("drop table people; drop table teams; create table cars (plate text)");
    await expect(it.update()).rejects.toThrow("nothing in common");
  });
});

describe("a spec without a record", () => {
  test("what it lacks stays out until it is asked for, and what has gone is removed", async () => {
    const it = await importedDatabase(staff, typed);
    rmSync(it.project.path(recordFile));
    remove(it, "salary");
    await it.run(
      `${alter("drop fax", "add born date")} create table rooms (id integer primary key)`,
    );
    expect((await it.update()).findings).toEqual([
      expect.stringContaining("`rooms` is left out"),
      expect.stringContaining("`people.salary` and `people.born` are left out"),
    ]);
    expect(it.text).not.toMatch(/fax|salary|born|room/);
    await it.run(alter("add city text"));
    await it.update({ add: ["people.born", "rooms"] });
    expect(Object.keys(it.spec.entities.person.fields).join()).toBe(
      "id,name,pin,note,team_id,born,city",
    );
    expect(it.spec.entities.room).toBeDefined();
  });

  test("a spec written by hand keeps its text, and no rename is guessed", async () => {
    const it = await importedDatabase(staff);
    rmSync(it.project.path(recordFile));
    const text = `mcpgen: 1
name: s
storage: { path: ../my shop.db, managed: false }
entities:
  worker: { table: people, fields: { id: integer, called: { type: string, column: name }, note: text? } }
`;
    it.project.write({ [specFile]: text });
    await it.run(alter("rename note to memo"));
    expect(await it.refusals()).toEqual([
      expect.stringMatching(/may have been renamed.*`column: memo`/),
    ]);
    await it.run(alter("rename memo to note"));
    await it.update();
    expect(it.text).toBe(text);
  });

  test.for([
    ["format: 2\n", "written by a later mcpgen"],
    ["<<<<<<< HEAD\n", "is damaged"],
  ])("a record that starts with %j is refused", async ([text, message]) => {
    const it = await importedDatabase(staff);
    it.project.write({ [recordFile]: text });
    await expect(it.update()).rejects.toThrow(message);
  });
});
