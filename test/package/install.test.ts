import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { repository, run, temporaryFolder } from "../support/project.js";

// npm's own variables would point the inner commands at this repository.
const env = Object.fromEntries(
  Object.keys(process.env)
    .filter((name) => /^npm_(package|lifecycle|config_local_prefix)/.test(name))
    .map((name) => [name, undefined]),
);

async function succeed(cwd, command, ...args) {
  const result = await run(command, args, { cwd, env });
  expect(result).toMatchObject({ status: 0 });
  return result.stdout;
}

test("packed and installed elsewhere, mcpgen makes a project that works, and that outlives it", async () => {
  const [tools, parent] = [temporaryFolder(), temporaryFolder()];
  const [{ filename }] = JSON.parse(
    await succeed(
      repository,
      "npm",
      "pack",
      "--json",
      "--ignore-scripts",
      "--pack-destination",
      tools,
    ),
  );
  await succeed(tools, "npm", "install", "--prefix", ".", `./${filename}`);
  await succeed(parent, join(tools, "node_modules/.bin/mcpgen"), "init", "app", "--yes");

  // The project is used from a copy, as its CI would: nothing may lead back to where it was made.
  const app = join(temporaryFolder(), "app");
  cpSync(join(parent, "app"), app, { recursive: true, verbatimSymlinks: true });
  expect(readFileSync(join(app, "package.json"), "utf8")).not.toContain(tools);
  const spec = join(app, "specs/hr.yaml");
  await succeed(app, "npm", "run", "check");
  writeFileSync(
    spec,
    readFileSync(spec, "utf8").replace(
      "position: string?",
      "position: string?\n      email: email?",
    ),
  );
  expect(await run("npm", ["run", "check"], { cwd: app, env })).toMatchObject({ status: 1 });
  await succeed(app, "npm", "run", "generate");
  await succeed(app, "npm", "run", "check");
  const reply = await succeed(
    app,
    "npx",
    "--no-install",
    "mcpgen",
    "call",
    "specs/hr.yaml",
    "get_employee",
    '{"employee_id": 2}',
  );
  expect(JSON.parse(reply)).toMatchObject({ name: "Петр Петров" });

  await succeed(app, "npm", "uninstall", "mcpgen");
  await succeed(app, "npm", "run", "typecheck");
  await succeed(app, "npm", "test");
});
