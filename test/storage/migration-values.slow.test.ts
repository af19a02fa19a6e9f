import { rmSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { Evolving } from "../support/evolving.js";
import { databases } from "../support/mysql.js";

const item = (fields, rest = {}) => ({ item: { fields, ...rest } });
const text = (renamedFrom, rest = {}) => ({ type: "string?", renamedFrom, ...rest });

describe.for(databases)("on %s", (storage) => {
  async function holding(entities, records) {
    const it = await Evolving.on(storage, entities);
    for (const [entity, all] of Object.entries(records))
      for (const record of all) await it.store[entity].create(record);
    return it;
  }

  test("values move to a new field while the old name stays in use, once", async () => {
    const it = await holding(item({ notes: "string?" }), { item: [{ notes: "secret" }] });
    const fields = { notes: "string?", private_notes: text("notes", { hidden: true }) };
    await it.change(item(fields));
    expect(await it.all("item")).toEqual([{ id: 1, private_notes: "secret" }]);
    await it.store.item.update({ id: 1 }, { notes: "public" });
    expect(it.generate(item(fields))).toBeUndefined();
    await it.change(item({ ...fields, size: "integer?" }));
    expect(
      it.generate(
        item({
          notes: "string?",
          private_notes: text(undefined, { hidden: true }),
          size: "integer?",
        }),
      ),
    ).toBeUndefined();
    expect(await it.all("item")).toEqual([{ id: 1, notes: "public", private_notes: "secret" }]);
  });

  test("a swap moves values and parts once, and leaves each index on its own field", async () => {
    const spec = (a, b, rest) =>
      item(
        { a: { ...a, unique: true }, b, box: { list: true, fields: { a, b } }, ...rest },
        { tools: ["search"] },
      );
    const it = await holding(spec(text(), text()), {
      item: [{ a: "apple", b: "berry", box: [{ a: "1" }, { a: "2", b: "3" }] }],
    });
    await it.change(spec(text("b"), text("a")));
    const found = await it.store.item.search({ text: { words: "berry", in: ["a"] } });
    expect(found.items).toHaveLength(1);
    await it.change(spec(text("b"), text("a"), { size: "integer?" }));
    expect(await it.all("item")).toEqual([
      { id: 1, a: "berry", b: "apple", box: [{ b: "1" }, { a: "3", b: "2" }] },
    ]);
    await expect(it.store.item.create({ b: "apple", box: [] })).resolves.toMatchObject({ id: 2 });
    await expect(it.sql("insert into items (a, box) values ('berry', '[]')")).rejects.toThrow(
      /unique/i,
    );
  });

  test("a chain moves each value one step, and a field that is overwritten must be named", async () => {
    const it = await holding(item({ a: "string?", b: "string?" }), { item: [{ a: "1", b: "2" }] });
    expect(() => it.generate(item({ b: text("a") }))).toThrow(
      "`item.b` gets another's values, and its own would be dropped",
    );
    expect(() => it.generate(item({ b: "string?", c: text("a"), d: text("a") }))).toThrow(
      "not the only one",
    );
    expect(() =>
      it.generate(
        item({
          a: text(undefined, { column: "x" }),
          b: "string?",
          c: text(undefined, { column: "a" }),
        }),
      ),
    ).toThrow("it is unclear which one should keep the values");
    await it.change(item({ b: text("a"), c: text("b") }));
    await it.change(item({ a: "string?", b: text("a"), c: text("b") }));
    await it.change(item({ a: "string?", b: text("a"), c: text("b"), d: "string?" }));
    expect(await it.all("item")).toEqual([{ id: 1, b: "1", c: "2" }]);
  });

  const owners = (ref, team, project) => ({
    team: { renamedFrom: team, fields: { name: "string" } },
    project: { renamedFrom: project, fields: { name: "string" } },
    task: { fields: { owner: { ref, optional: true } } },
  });
  const owned = {
    team: [{ name: "T" }],
    project: [{ name: "P" }, { name: "Q" }],
    task: [{ owner: 1 }],
  };

  test("two entities swap their records once, and a reference must follow its records", async () => {
    const it = await holding(owners("team"), owned);
    expect(() => it.generate(owners("team", "project", "team"))).toThrow(
      "refers to another entity",
    );
    await it.change(owners("project", "project", "team"));
    expect(it.generate(owners("project", "project", "team"))).toBeUndefined();
    expect([await it.all("project"), await it.all("task")]).toEqual([
      [{ id: 1, name: "T" }],
      [{ id: 1, owner: 1 }],
    ]);
    expect(await it.store.team.create({ name: "R" })).toEqual({ id: 3, name: "R" });
    await expect(it.sql("insert into tasks (owner) values (2)")).rejects.toThrow(/foreign key/i);
  });

  test("a reference to another entity is refused, or emptied with leave", async () => {
    const it = await holding(owners("team"), owned);
    expect(() => it.generate(owners("project"))).toThrow(
      /destructive-change.*--allow-drop task.owner/,
    );
    expect(it.generate(owners("project"), "task.owner")).toMatch(/^-- allow-drop: task.owner\n/);
    await it.open();
    expect(await it.all("task")).toEqual([{ id: 1 }]);
  });

  const everywhere = (status) =>
    item({
      status,
      tags: { ...status, list: true },
      box: { optional: true, fields: { status, lines: { list: true, fields: { status } } } },
    });
  const all = (status) => ({
    status,
    tags: [status, "draft"],
    box: { status, lines: [{ status }] },
  });

  test("a choice that records hold cannot go, until renamedValues converts them", async () => {
    const it = await holding(everywhere({ enum: ["draft", "cancelled"] }), {
      item: [all("cancelled")],
    });
    const before = await it.dump();
    await expect(it.change(everywhere({ enum: ["draft", "canceled"] }))).rejects.toThrow(
      'hold "cancelled" in item.status',
    );
    expect(await it.dump()).toEqual(before);
    await it.change(
      everywhere({ enum: ["draft", "canceled"], renamedValues: { cancelled: "canceled" } }),
    );
    expect(await it.all("item")).toEqual([{ id: 1, ...all("canceled") }]);
    await it.change(
      everywhere({
        enum: ["draft", "void"],
        renamedValues: { cancelled: "canceled", canceled: "void" },
      }),
    );
    expect(await it.all("item")).toEqual([{ id: 1, ...all("void") }]);
  });

  test.for([
    { values: { tags: ["b"] }, path: "item.tags" },
    { values: { box: { status: "a", lines: [{ status: "b" }] } }, path: "item.box.lines.status" },
  ])("a text becomes an enum only if every value is a choice: $path", async ({ values, path }) => {
    const it = await holding(everywhere({ type: "string" }), {
      item: [{ status: "a", tags: [], ...values }],
    });
    await expect(it.change(everywhere({ enum: ["a"] }))).rejects.toThrow(`hold "b" in ${path},`);
    await it.change(everywhere({ enum: ["a", "b"] }));
    expect(await it.all("item")).toMatchObject([values]);
  });

  test("a choice that nobody holds may go, and with leave one that is held", async () => {
    const status = (...choices) => item({ status: { enum: choices, optional: true } });
    const it = await holding(status("a", "b", "c"), { item: [{ status: "a" }, { status: "b" }] });
    expect(it.generate(status("d", "c", "b", "a"))).toBeUndefined();
    await it.change(status("a", "b"));
    await it.change(status("a"), "item.status");
    expect(await it.all("item")).toEqual([{ id: 1, status: "a" }, { id: 2 }]);
  });

  test("choices of a key swap once, and its references follow", async () => {
    const spec = (renamedValues, rest) => ({
      grade: {
        key: "code",
        fields: { code: { enum: ["a", "b"], renamedValues }, label: "string" },
      },
      item: { fields: { grade: { ref: "grade", onDelete: "cascade" }, ...rest } },
    });
    const it = await holding(spec(), {
      grade: [
        { code: "a", label: "A" },
        { code: "b", label: "B" },
      ],
      item: [{ grade: "a" }],
    });
    await it.change(spec({ a: "b", b: "a" }));
    await it.change(spec({ a: "b", b: "a" }, { size: "integer?" }));
    expect(await it.all("grade")).toEqual([
      { code: "a", label: "B" },
      { code: "b", label: "A" },
    ]);
    expect(await it.all("item")).toEqual([{ id: 1, grade: "b" }]);
    expect(() => it.generate(spec({ a: "c" }))).toThrow(
      "`a` is renamed to `c`, which is not a choice",
    );
  });

  test("a decimal that no number equals is emptied, and not rounded", async () => {
    const it = await holding(item({ n: "decimal?" }), {
      item: [{ n: "0.1" }, { n: "9007199254740993" }],
    });
    await it.change(item({ n: "number?" }), "item.n");
    expect(await it.all("item")).toEqual([{ id: 1, n: 0.1 }, { id: 2 }]);
  });

  test("no key is made up for a record whose own does not fit", async () => {
    const it = await holding(item({ code: "string" }, { key: "code" }), {
      item: [{ code: "7" }, { code: "x" }],
    });
    const before = await it.dump();
    await expect(
      it.change(item({ code: "integer" }, { key: "code" }), "item.code"),
    ).rejects.toThrow("nothing was changed");
    expect(await it.dump()).toEqual(before);
  });

  test("what another program keeps inside an object survives a change of its parts", async () => {
    const it = await Evolving.on(storage, item({ box: { fields: { a: "string?" } } }));
    await it.sql(`insert into items (box) values ('{"a": "1", "theirs": [2]}')`);
    await it.change(item({ box: { fields: { b: text("a") } } }));
    expect(JSON.parse((await it.sql("select cast(box as text) from items"))[0][0])).toEqual({
      b: "1",
      theirs: [2],
    });
  });

  test("a field in the middle of the list is only added", async () => {
    const it = await Evolving.on(storage);
    it.generate(item({ a: "string", z: "string" }));
    expect(it.generate(item({ a: "string", m: "integer?", z: "string" }))).toMatch(
      /^alter table "items" add column "m" \w+;\n(?:\ncreate index .*\n)?$/,
    );
    expect(it.generate(item({ z: "string", m: "integer?", a: "string" })) ?? "").not.toContain(
      "table",
    );
  });

  describe("the snapshot", () => {
    const base = { a: "string", n: "integer?", z: "string?" };

    /** Takes the lines that the second branch changed into the first one's snapshot, and deletes its SQL. */
    async function merged(theirs, isFormat1) {
      const it = await Evolving.on(storage);
      const file = `${it.folder}/snapshot.json`;
      it.generate(item(base));
      const start = it.project.read(file);
      it.generate(item({ ...base, ...theirs }));
      const other = JSON.parse(it.project.read(file));
      rmSync(it.project.path(`${it.folder}/${other.after}.sql`));
      it.project.write({ [file]: start });
      it.generate(item({ ...base, ours: "string?" }));
      const ours = it.project.read(file);
      const both = JSON.parse(ours);
      both.tables.item = {
        ...other.tables.item,
        columns: { ...both.tables.item.columns, ...other.tables.item.columns },
      };
      it.project.write({ [file]: JSON.stringify(both) });
      if (isFormat1) it.toFormat1();
      return {
        it,
        spec: item({ ...base, ours: "string?", ...theirs }),
        unmerge: () => it.project.write({ [file]: ours }),
      };
    }

    test.for(
      [
        { theirs: "string?" },
        { a: "string?" },
        { n: "decimal?" },
        { a: { type: "string", unique: true } },
      ].flatMap((it) => [
        [it, false],
        [it, true],
      ]),
    )(
      "is refused after a merge that lost the migration for %j (format 1: %s)",
      async ([theirs, isFormat1]) => {
        const { it, spec, unmerge } = await merged(theirs, isFormat1);
        expect(() => it.generate(spec)).toThrow(/^invalid-migration/);
        unmerge();
        expect(it.generate(spec)).toBeDefined();
      },
    );

    test("of format 1 needs no migration, also with edits by hand and renames that are past", async () => {
      const it = await holding(item({ name: "string?" }), { item: [{ name: "old" }] });
      it.generate(item({ title: text("name") }));
      const spec = item({
        title: text("name"),
        name: "string?",
        status: { enum: ["a"], optional: true },
      });
      it.generate(spec);
      it.project.write({
        [`${it.folder}/0003_add_item_name_and_more.sql`]:
          "ALTER TABLE items ADD name VARCHAR(99); alter table items add column status text;",
        [`${it.folder}/0004_ours.sql`]:
          "begin; alter table items add column extra text; create view my_view as select extra from items; commit;",
      });
      it.toFormat1();
      expect(it.generate(spec)).toBeUndefined();
      expect(JSON.parse(it.project.read(`${it.folder}/snapshot.json`)).format).toBe(2);
      await it.change(spec);
      expect([await it.all("item"), await it.objects()]).toEqual([
        [{ id: 1, title: "old" }],
        ["my_view"],
      ]);
    });

    test("of format 1 cannot tell a new swap from an ignored one, and says so", async () => {
      const it = await Evolving.on(storage);
      it.generate(item({ a: "string?", b: "string?" }));
      it.toFormat1();
      expect(() => it.generate(item({ a: text("b"), b: text("a") }))).toThrow(
        "generate once without",
      );
      expect(it.generate(item({ b: text("a"), c: text("b") }))).toContain('to "c"');
    });
  });
});
