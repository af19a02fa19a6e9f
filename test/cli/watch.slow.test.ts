import { rmSync } from "node:fs";
import { expect, test } from "vitest";
import { eventually, launch } from "../support/process.js";
import { cli, Project } from "../support/project.js";

const spec = `mcpgen: 1
name: shop
entities:
  maker:
    tools: crud
    fields:
      name: { type: string, description: Trade name }
  item:
    tools: crud
    fields:
      size: { type: integer, minimum: 0 }
      state: { enum: [new, used] }
      maker_id: { ref: maker }
      notes: json?
`;

// A description, a limit, a choice, a field, an entity, the tools, the name, and an undo.
const edits = [
  ["Trade name", "Legal name"],
  ["minimum: 0", "minimum: 1"],
  ["[new, used]", "[new, used, broken]"],
  ["      name:", "      city: string?\n      name:"],
  // It takes a name that `item` had derived.
  ["  item:", "  new_item:\n    fields: { rank: integer }\n  item:"],
  ["tools: crud", "tools: [get]"],
  ["name: shop", "name: store"],
  ["Legal name", "Trade name"],
];

test("after each edit, --watch has written what a new process writes into an empty folder", async () => {
  const [watched, cold] = [0, 1].map(() => new Project({ "specs/s.yaml": spec }));
  const watcher = launch(
    { command: process.execPath, args: [cli, "generate", "--watch"] },
    { cwd: watched.root },
  );
  const expectSame = async (seen) => {
    rmSync(cold.path("generated"), { recursive: true, force: true });
    expect(await cold.mcpgen("generate")).toMatchObject({ status: 0 });
    await eventually(() => expect(watcher.stdout.slice(seen)).toContain(" written"));
    expect(watched.snapshot()).toEqual(cold.snapshot());
    expect(watched.snapshot("specs")).toEqual(cold.snapshot("specs"));
  };
  await expectSame(0);
  for (const [old, replacement] of edits) {
    const seen = watcher.stdout.length;
    for (const project of [watched, cold]) project.replace("specs/s.yaml", old, replacement);
    await expectSame(seen);
  }
});
