import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Project, run, temporaryFolder } from "../support/project.js";

test("a new project gets a Dockerfile for its server, and an existing app does not", async () => {
  const app = new Project();
  expect(await app.mcpgen("init", "staff", "--no-install")).toMatchObject({ status: 0 });
  const entry = /^USER node$.*^ENTRYPOINT (.*)$/ms.exec(app.read("staff/Dockerfile"))[1];
  expect(JSON.parse(entry).join(" ")).toBe("node dist/hr.mjs --http 3000 --host 0.0.0.0");
  expect(app.read("staff/.dockerignore").split("\n")).toContain("**/.data");

  expect(await app.mcpgen("init", "--no-install")).toMatchObject({ status: 0 });
  expect(app.has("Dockerfile")).toBe(false);
});

test("the image gets an imported data file that is in the project but not in specs/", async () => {
  const [file, records] = ["shop/our data/$hotel's.csv", "name,stars\nRiverside,4\n"];
  const app = new Project({ [file]: records });
  const init = (folder) =>
    app.mcpgen("init", folder, "--from", file, "--name", "hotels", "--no-install");
  const copyIn = (folder) => /^RUN (\["cp".*)$/m.exec(app.read(`${folder}/Dockerfile`))?.[1];
  expect(await init("shop")).toMatchObject({ status: 0 });
  const image = temporaryFolder();
  const [program, ...args] = JSON.parse(copyIn("shop")).map((it) => (it === "/app" ? image : it));
  expect(await run(program, args, { cwd: app.path("shop") })).toMatchObject({ status: 0 });
  expect(readFileSync(join(image, "our data/$hotel's.csv"), "utf8")).toBe(records);

  expect(await init("other")).toMatchObject({ status: 0 });
  expect(app.read("other/specs/data/$hotel's.csv")).toBe(records);
  expect(copyIn("other")).toBeUndefined();
});
