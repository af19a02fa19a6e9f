import { cpSync } from "node:fs";
import { diffLines } from "diff";
import { expect, test } from "vitest";
import { parseDocument } from "yaml";
import { examples, fixture, Project } from "../support/project.js";

const mainEntities = {
  hr: "employee",
  helpdesk: "ticket",
  travel: "hotel",
  park: "attraction",
  seo: "ranking",
};

const newFields = {
  string: { type: "string", optional: true },
  "bounded integer": { type: "integer", minimum: 1, maximum: 9, optional: true },
  date: { type: "date", optional: true },
  enum: { enum: ["red", "green", "blue"], optional: true },
};

/** Everything that `generate` writes for one example, after each of the changes to its spec. */
async function outputs(name, ...changes) {
  const project = new Project({ "specs/seo.handlers.ts": fixture("specs/seo.handlers.ts") });
  cpSync(examples.path("specs/data"), project.path("specs/data"), { recursive: true });
  const spec = parseDocument(fixture(`specs/${name}.yaml`));
  const all = [];
  for (const change of changes) {
    change(spec);
    project.write({ [`specs/${name}.yaml`]: String(spec) });
    await project.generate();
    const migrations = project.has("specs/migrations") && project.snapshot("specs/migrations");
    all.push({ ...project.snapshot(), ...migrations });
  }
  return all;
}

/** By file, the added plus the removed lines. */
function changedLines(before, after) {
  const counts = Object.keys({ ...before, ...after }).map((path) => [
    path,
    diffLines(before[path] ?? "", after[path] ?? "")
      .filter(({ added, removed }) => added || removed)
      .reduce((total, { count }) => total + count, 0),
  ]);
  return Object.fromEntries(counts.filter(([, count]) => count > 0));
}

const sum = (counts) => Object.values(counts).reduce((total, count) => total + count, 0);
const unchanged = () => {};

test.for(
  Object.keys(mainEntities).flatMap((name) => Object.keys(newFields).map((kind) => [kind, name])),
)("an optional %s added to %s changes at most 60 lines", async ([kind, name]) => {
  const add = (spec) =>
    spec.setIn(["entities", mainEntities[name], "fields", "extra"], newFields[kind]);
  const counts = changedLines(...(await outputs(name, unchanged, add)));
  expect(Object.keys(counts)).toContainEqual(expect.stringContaining("surface.json"));
  // A failure shows the count of each file.
  expect(counts).toSatisfy((it) => sum(it) <= 60, JSON.stringify(counts));
});

test("generate writes at most 1,400 lines for hr", async () => {
  const [files] = await outputs("hr", unchanged);
  expect(Object.keys(files)).toContainEqual(expect.stringContaining("0001_create.sql"));
  expect(sum(changedLines({}, files))).toBeLessThanOrEqual(1400);
});
