import { existsSync, readdirSync } from "node:fs";
import { posix } from "node:path";
import { expect, test } from "vitest";
import { errorCodes, warningCodes } from "../src/diagnostics/codes.js";
import { fixture } from "./support/project.js";

/** A folder may import only from itself and from those before it. */
const layers = [
  "runtime",
  "diagnostics",
  "naming",
  "database",
  "engines",
  "spec",
  "model",
  "surface",
  "migrate",
  "import",
  "emit",
  "lint",
  "cost",
  "diff",
  "workspace",
  "scaffold",
  "hosts",
  "dev",
  "cli",
].filter((folder) => existsSync(`src/${folder}`));

const sources = readdirSync("src", { recursive: true })
  .map((name) => name.replaceAll("\\", "/"))
  .filter((name) => name.endsWith(".ts"));

function importsOf(source) {
  return [...fixture(`src/${source}`).matchAll(/(?:from |import ?\(?)"([^"]+)"/g)].map(
    ([, specifier]) => specifier,
  );
}

const layerOf = (path) => layers.indexOf(path.split("/")[0]);

const edges = sources.flatMap((source) =>
  importsOf(source)
    .filter((it) => it.startsWith("."))
    .map((it) => [source, posix.join(posix.dirname(source), it)]),
);

test("every folder has its place in the order", () => {
  expect(readdirSync("src").sort()).toEqual([...layers].sort());
});

test("no folder imports from a later one", () => {
  expect(edges.length).toBeGreaterThan(sources.length);
  expect(edges.filter(([from, to]) => layerOf(to) > layerOf(from))).toEqual([]);
});

test("the stages beside the emitter do not import each other", () => {
  const siblings = ["migrate", "import", "lint", "cost", "diff"];
  const folders = edges.map((edge) => edge.map((path) => path.split("/")[0]));
  expect(
    folders.filter(([from, to]) => from !== to && siblings.includes(from) && siblings.includes(to)),
  ).toEqual([]);
});

test("the stages before workspace read no project file and write none", () => {
  const stages = sources.filter(
    (source) => layerOf(source) > 0 && layerOf(source) < layers.indexOf("workspace"),
  );
  expect(
    stages.filter((source) => importsOf(source).some((it) => it.startsWith("node:fs"))),
  ).toEqual(["emit/templates.ts", "engines/sqlite/copy.ts"]);
});

test("the manual lists each diagnostic code with its meaning", () => {
  const rows = [
    ...fixture("docs/cli.md").matchAll(/^\| `([a-z-]+)` \| (error|warning) \| (.*) \|$/gm),
  ].map((row) => row.slice(1));
  expect(rows).toEqual([
    ...Object.entries(errorCodes).map(([code, meaning]) => [code, "error", meaning]),
    ...Object.entries(warningCodes).map(([code, meaning]) => [code, "warning", meaning]),
  ]);
});
