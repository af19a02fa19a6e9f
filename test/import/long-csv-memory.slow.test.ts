import { statSync } from "node:fs";
import { expect, test } from "vitest";
import { cli, Project, run } from "../support/project.js";
import { launchOf } from "../support/server.js";

const probe = `process.on("exit", () => console.error("peak", process.resourceUsage().maxRSS))`;

/** Runs Node with little room for garbage, and returns its output and its peak memory in MB. */
async function measured(project, args) {
  const flags = ["--max-old-space-size=96", "--max-semi-space-size=2"];
  const preload = ["--import", `data:text/javascript,${encodeURIComponent(probe)}`];
  const result = await run(process.execPath, [...flags, ...preload, ...args], {
    cwd: project.root,
  });
  if (result.status !== 0) throw new Error(result.output);
  return { ...result, peak: Number(/peak (\d+)/.exec(result.stderr)[1]) / 1024 };
}

async function importAndLoad(count) {
  const rows = Array.from({ length: count }, (_, at) => `${at},${`${at} `.padEnd(4000, "x")}\n`);
  const project = new Project({ "items.csv": `id,note\n${rows.join("")}` });
  const imported = await measured(project, [cli, "import", "items.csv", "--tools", "query"]);
  expect(imported.stdout).toContain("npx tsx generated/items/main.ts load item items.csv");
  await project.generate();
  const loaded = await measured(
    project,
    launchOf(project, "items", ["load", "item", "items.csv"]).args,
  );
  expect(loaded.stdout).toBe(`Loaded ${count} records.\n`);
  const size = statSync(project.path("items.csv")).size / 2 ** 20;
  return { size, peaks: [imported.peak, loaded.peak] };
}

test("the memory to import and load a CSV file does not grow with it", async () => {
  const [small, large] = [await importAndLoad(5500), await importAndLoad(26_000)];
  expect(small.size).toBeGreaterThan(20);
  for (const [at, peak] of large.peaks.entries()) {
    expect(peak - small.peaks[at]).toBeLessThan((large.size - small.size) / 2);
    expect(peak).toBeLessThan(400);
  }
});
