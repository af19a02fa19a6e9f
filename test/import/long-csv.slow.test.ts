import { expect, test } from "vitest";
import { parse } from "yaml";
import { importData } from "../../src/import/data/data.js";
import { loadSteps } from "../../src/scaffold/import-source.js";
import { importInto } from "../support/import.js";
import { Project } from "../support/project.js";

/** Sends a file of a few batches the way of one that is past the limit. */
const sources = { read: () => ({ code: "too-large", reason: "" }) };
const filler = "x".repeat(5000);
const count = 160;

/** A file whose column `name` has `usual` in every row but those of `exceptions`. */
function fileWith(name, usual, exceptions = {}) {
  const cell = (at) => exceptions[at] ?? (typeof usual === "string" ? usual : usual(at));
  const rows = Array.from({ length: count }, (_, at) => `${cell(at)},${filler}`);
  return `${name},text\n${rows.join("\n")}\n`;
}

async function imported(content, options) {
  const project = new Project({ "items.csv": content });
  const draft = await importInto(project, importData, "items.csv", options);
  return { ...draft, entity: parse(draft.yaml).entities.item };
}

const choices = (at) => ["open", "done"][at % 2];

test.each([
  ["n", "1", "2.5", "number"],
  ["n", "1", "", "integer?"],
  ["n", "1", "N/A", "integer?"],
  ["n", "1", "007", "string"],
  ["n", "1", "12345678901234567890", "string"],
  ["n", "1.5", "0.1234567890123456789012", "decimal"],
  ["n", '"1,234"', '"0,5"', "number"],
  ["day", "03/04/2026", "13/04/2026", "date"],
  ["day", "2026-03-01", "2026-02-30", "string"],
  ["day", "2026-03-01", "2026-03-01 09:30", { type: "datetime", zone: false }],
  ["mail", (at) => `a${at}@example.com`, "nobody", "string"],
  ["paid", "Y", "N", "boolean"],
  ["state", choices, "lost", { enum: ["done", "lost", "open"] }],
  ["note", "a", "a".repeat(501), "text"],
  ["sizes", '"[1, 2]"', "[2.5]", { type: "number", list: true }],
  ["size", '"{""w"":1}"', '"{""h"":2}"', { fields: { w: "integer?", h: "integer?" } }],
])(
  "a late row decides the type of %s, as in a small file: %s, %s",
  async (name, usual, late, field) => {
    // Twenty different numbers come first, so that the late one is not kept as a choice.
    const varied = usual === "1" ? (at) => String((at % 20) + 1) : usual;
    const content = fileWith(name, varied, { 130: late });
    const [long, small] = [await imported(content, { sources }), await imported(content)];
    expect(long.entity.fields[name]).toEqual(field);
    expect(long.entity.fields).toEqual(small.entity.fields);
  },
);

test("the entity has no data file, and notes give the lines of the whole file", async () => {
  const content = Buffer.from(`Report\n${fileWith("n", String, { 150: "café" })}`, "latin1");
  const draft = await imported(content, { sources, encoding: "latin1" });
  expect(draft.spec.storage).toBe("sqlite");
  expect(Object.keys(draft.entity)).toEqual(["key", "fields"]);
  expect(draft.toLoad).toEqual({ entity: "item", encoding: "windows-1252" });
  expect(draft.omissions).toEqual([
    "The text above the header on line 2 is not served.",
    expect.stringContaining('On line 153, "café" is not a number'),
  ]);
});

test("a key must be unique in the whole file", async () => {
  const keyOf = async (exceptions) =>
    (await imported(fileWith("item_id", String, exceptions), { sources })).entity.key;
  expect([await keyOf({}), await keyOf({ 150: "77" })]).toEqual(["item_id", undefined]);
});

test("only the end of the file can hold totals", async () => {
  const rows = `Total,${"1".padEnd(5000)}\n`.repeat(count);
  const { entity } = await imported(`kind,n\n${rows}${"Part,1\n".repeat(3)}`, { sources });
  expect(entity.fields.n).toBe("integer");
  await expect(imported(`kind,n\n${rows}`, { sources })).rejects.toThrow("seems to hold totals");
});

test.each([
  ["1,2", "utf8", "items.csv:152: this row has 3 cells"],
  ['"1', "utf8", "items.csv:152: a quote opens in this row"],
  ["é", "latin1", /^items.csv:152: the file is not UTF-8 text.*`--encoding windows-1252`/],
])("a late %s is refused with its line", async (cell, encoding, message) => {
  const content = Buffer.from(fileWith("n", "1", { 150: cell }), encoding);
  await expect(imported(content, { sources })).rejects.toThrow(message);
});

test("the command that loads the file has the project's output folder and package manager", async () => {
  const draft = await imported(fileWith("n", "1"), { sources });
  const project = new Project({ "pnpm-lock.yaml": "" });
  const layout = { root: project.root, out: project.path("src/mcp") };
  expect(loadSteps(draft, "s", layout, project.path("items.csv"))).toEqual([
    expect.stringContaining("\n  pnpm exec tsx src/mcp/s/main.ts load item items.csv"),
  ]);
});
