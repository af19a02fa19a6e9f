import { cpSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { parse } from "yaml";
import {
  examples,
  fixture,
  Project,
  repository,
  run,
  temporaryFolder,
} from "../support/project.js";
import { listen } from "../support/server.js";

const node = process.env.NODE_22 ?? process.execPath;
const tool = (name) => join(repository, "conformance/node_modules/.bin", name);
const notOffered = parse(fixture("conformance/not-offered.yaml"));
const project = new Project();

beforeAll(() => {
  cpSync(join(repository, "conformance/specs"), project.path("specs"), { recursive: true });
  return project.generate();
});

test.for(["2025-11-25", "2026-07-28"])(
  "the conformance suite passes for revision %s",
  async (revision) => {
    const [{ url }, results] = [await listen(project, "conformance"), temporaryFolder()];
    await run(
      node,
      [
        tool("conformance"),
        "server",
        "--url",
        url,
        "--requirements",
        revision,
        "--output-dir",
        results,
      ],
      {},
    );
    const checks = readdirSync(results).flatMap((folder) => {
      const scenario = folder.replace(/^server-|-\d{4}-\d\d-\d\dT.*/g, "");
      return JSON.parse(readFileSync(join(results, folder, "checks.json"), "utf8")).map(
        (check) => ({ ...check, name: `${scenario}/${check.id}` }),
      );
    });
    const failed = checks.filter(({ status }) => status === "FAILURE");
    const listed = notOffered.flatMap((group) => [
      ...(group.both ?? []),
      ...(group[revision] ?? []),
    ]);
    const covers = (entry, { name }) =>
      entry.endsWith("*")
        ? name.startsWith(entry.slice(0, -1))
        : `${name}/`.startsWith(`${entry}/`);

    expect(checks.filter(({ status }) => status === "SUCCESS").length).toBeGreaterThan(50);
    expect(
      failed
        .filter((check) => !listed.some((entry) => covers(entry, check)))
        .map((it) => `${it.name}: ${it.errorMessage}`),
    ).toEqual([]);
    expect(listed.filter((entry) => !failed.some((check) => covers(entry, check)))).toEqual([]);
  },
);

test.for(["hr", "travel", "park", "seo"])(
  "the Inspector's strict schema lint is clean on %s",
  async (name) => {
    const { url } = await listen(examples, name, ["--storage", "memory"]);
    const args = [tool("mcp-inspector"), "--cli", url, "--method", "tools/list", "--strict"];
    const { status, stdout, stderr } = await run(node, args, { env: { HOME: temporaryFolder() } });
    expect({ status, stderr }).toEqual({ status: 0, stderr: "" });
    expect(JSON.parse(stdout).tools).toHaveLength(
      JSON.parse(fixture(`generated/${name}/surface.json`)).tools.length,
    );
  },
);
