import { expect, test } from "vitest";
import { allEngines } from "../../src/engines/index.js";
import { cli, Project, run } from "../support/project.js";

const probe = `process.on("exit", () =>
  require("node:fs").writeFileSync("loaded.txt", Object.keys(require.cache).join("\\n")));`;

const spec = `mcpgen: 1
name: shop
storage: [${allEngines.map(({ name }) => name).join(", ")}]
entities:
  item: { fields: { name: string } }
`;

const sqlTool = `tools:
  list_names:
    description: Lists the names of all items.
    sql: select name from items
    output: { name: string }
`;

test.for([
  ["no driver without SQL tools", spec, []],
  ["only the driver that checks SQL tools", spec + sqlTool, ["better-sqlite3"]],
])("generate and check load %s", async ([, text, expected]) => {
  const project = new Project({ "specs/shop.yaml": text, "probe.cjs": probe });
  for (const command of ["generate", "check"]) {
    const args = ["--require", "./probe.cjs", cli, command];
    expect(await run(process.execPath, args, { cwd: project.root })).toMatchObject({ status: 0 });
    const loaded = project.read("loaded.txt").replaceAll("\\", "/");
    const drivers = allEngines.flatMap(({ packages }) => packages);
    expect(drivers.filter((name) => loaded.includes(`/node_modules/${name}/`))).toEqual(expected);
  }
});
