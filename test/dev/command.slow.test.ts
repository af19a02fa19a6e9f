import { readdirSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { parse, parseDocument } from "yaml";
import { eventually, launch } from "../support/process.js";
import { cli, temporaryFolder } from "../support/project.js";
import { upstream } from "../support/upstream.js";
import { opened } from "./opened.js";
import { shop } from "./shop.js";

test.each(["SIGINT", "SIGTERM"])("%s ends the server and removes the copies", async (signal) => {
  const project = shop({
    "specs/words.ts": `import { writeFileSync } from "node:fs";
      writeFileSync("pid", String(process.pid));
      setInterval(() => undefined, 1000);
      export const greeting = "";`,
  });
  const temporary = temporaryFolder();
  const dev = launch(
    { command: process.execPath, args: [cli, "dev", "--port", "0"] },
    { cwd: project.root, env: { ...process.env, TMPDIR: temporary } },
  );
  await eventually(() => expect(dev.stdout).toContain("Started shop (9 tools)."));
  const page = await fetch(/http:\S+/.exec(dev.stdout)[0]);
  expect(await page.text()).toContain("mcpgen workbench");
  expect(readdirSync(temporary)).toHaveLength(1);

  dev.child.kill(signal);
  expect(await dev.exit).toBe(0);
  expect(readdirSync(temporary)).toEqual([]);
  expect(() => process.kill(Number(project.read("pid")), 0)).toThrow("ESRCH");
});

test("says why it cannot start", async () => {
  const project = shop({ "specs/other.yaml": "mcpgen: 1\nname: other\n" });
  const { port } = new URL((await upstream()).url);
  for (const [args, reason] of [
    [[], "name specs/other.yaml or specs/shop.yaml"],
    [["specs/none.yaml"], "there is no spec at specs/none.yaml"],
    [["specs/shop.yaml", "--port", "http"], "--port takes a number"],
    [["specs/shop.yaml", "--port", port], `port ${port} cannot be used`],
  ])
    expect(await project.mcpgen("dev", args)).toMatchObject({
      status: 2,
      stderr: expect.stringContaining(reason),
    });
});

test("calls that are copied as examples pass as contract tests", async () => {
  const project = shop();
  const workbench = await opened(project);
  onTestFinished(workbench.close);
  const spec = parseDocument(project.read("specs/shop.yaml"));
  const calls = {
    search_products: { fields: ["name", "maker.name", "changed_at", "size.width"], limit: 5 },
    search_makers: {},
    get_product: { product_id: 404 },
    greet: { name: "a: b, #c\nd" },
    update_product: { product_id: 2, stock: 7 },
    create_product: { name: "007", maker_id: 1, stock: 0, size: { width: 1, height: 2 } },
  };
  for (const [tool, input] of Object.entries(calls)) {
    const pasted = parse((await workbench.call(tool, input)).example.yaml);
    if (pasted.examples) spec.setIn(["tools", tool, "examples"], pasted.examples);
    else spec.setIn(["tools", tool], pasted[tool]);
  }
  await workbench.close();
  project.write({ "specs/shop.yaml": String(spec) });
  await project.generate();
  expect(await project.contractTests("-t", "matches example \\d+$")).toEqual({
    passed: Object.keys(calls).length,
    failed: [],
  });
});
