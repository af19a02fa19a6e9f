import { describe, expect, test } from "vitest";
import { Evolving } from "../support/evolving.js";
import { databases } from "../support/mysql.js";

const base = {
  name: "string",
  other: "string?",
  day: "date?",
  status: { enum: ["a", "b"], default: "a" },
};
const item = (fields) => ({ item: { fields: { ...base, ...fields }, tools: ["search"] } });
const unavailable = { code: "unavailable", message: expect.stringContaining("cannot serve") };

describe.for(databases)("on %s, a server that is still running", (storage) => {
  test.for([
    { day: "datetime?" },
    {
      name: { type: "string", renamedFrom: "other", default: "" },
      other: { type: "string?", renamedFrom: "name" },
    },
    { title: { type: "string?", renamedFrom: "other" }, other: undefined },
    { status: { enum: ["a"], default: "a" } },
    { token: { auto: "uuid" } },
  ])("is unavailable after %j", async (fields) => {
    const it = await Evolving.on(storage, item());
    const older = it.store.item;
    await older.create({ name: "a", day: "2026-03-01" });
    await older.get({ id: 1 });
    await it.change(item(fields));
    await expect(older.get({ id: 1 })).rejects.toMatchObject(unavailable);
    await expect(older.search()).rejects.toMatchObject(unavailable);
    await expect(older.create({ name: "b", day: "2026-03-02" })).rejects.toMatchObject(unavailable);
    expect(await it.all("item")).toHaveLength(1);
  });

  test("goes on after additions, until another kind of change follows", async () => {
    const it = await Evolving.on(storage, item());
    const older = it.store.item;
    const more = {
      note: "string?",
      size: { type: "integer", default: 5 },
      status: { enum: ["a", "b", "c"], default: "a" },
    };
    const tag = { fields: { item: { ref: "item" }, name: { type: "string", unique: true } } };
    await it.change({ ...item(more), tag });
    // The second start removes the index of words that the older server knows.
    await it.open();
    await older.create({ name: "apple" });
    expect((await older.search({ text: { words: "appl", in: ["name", "other"] } })).items).toEqual([
      { id: 1, name: "apple", status: "a" },
    ]);
    expect(await it.all("item")).toEqual([{ id: 1, name: "apple", status: "a", size: 5 }]);
    await it.change({ ...item({ ...more, size: { type: "string", default: "5" } }), tag });
    await expect(older.search()).rejects.toMatchObject(unavailable);
  });
});
