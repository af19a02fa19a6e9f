import { existsSync, readdirSync } from "node:fs";
import { posix } from "node:path";
import { describe, expect, test } from "vitest";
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

describe("the runtime", () => {
  /** A folder may import only from itself and from those before it, be it only a type. */
  const folders = [
    "common",
    "text",
    "values",
    "access",
    "data",
    "sql",
    "query",
    "rules",
    "schema",
    "unmanaged",
    "store",
    "select",
    "engines",
    "upstream",
    "tools",
    "explore",
    "discovery",
    "resources",
    "server",
    "transports",
    "node",
    "client",
    "testing",
    "entries",
  ];
  /** The optional packages that importing each entry point loads, and the engines that it reaches. */
  const entryNeeds = {
    client: [],
    explore: [],
    files: ["better-sqlite3", "engines/sqlite"],
    index: [],
    jwt: [],
    main: [],
    mysql: ["engines/mysql", "mysql2"],
    postgres: ["engines/postgres", "pg"],
    sqlite: ["better-sqlite3", "engines/sqlite"],
    testing: ["@modelcontextprotocol/client", "@modelcontextprotocol/sdk", "vitest"],
    workbook: ["saxen"],
    yaml: ["yaml"],
  };

  const inside = (path) => path.slice("runtime/".length);
  const files = sources.filter((it) => it.startsWith("runtime/")).map(inside);
  const imports = edges.filter(([from]) => from.startsWith("runtime/")).map((it) => it.map(inside));
  const rankOf = (path) => folders.indexOf(path.split("/")[0]);
  const engineOf = (path) => /^engines\/[^/]+(?=\/)/.exec(path)?.[0];
  const packageOf = (specifier) => /^(?:@[^/]+\/)?[^/]+/.exec(specifier)[0];
  const packagesOf = (file) => importsOf(`runtime/${file}`).map(packageOf);
  const manifest = JSON.parse(fixture("packages/runtime/package.json"));

  /** The files and packages that Node loads with a file. That leaves out types and dynamic imports. */
  function loadedWith(file) {
    const found = new Set([file]);
    for (const source of found) {
      if (!files.includes(source)) continue;
      const statements = /^(?:import|export) (?!type )(?:[^;"=]* from )?"([^"]+)";/gm;
      for (const [, it] of fixture(`src/runtime/${source}`).matchAll(statements))
        found.add(
          it.startsWith(".")
            ? posix.join(posix.dirname(source), it).replace(/\.js$/, ".ts")
            : packageOf(it),
        );
    }
    return [...found];
  }

  test("every folder and every entry point is listed here", () => {
    expect(readdirSync("src/runtime").sort()).toEqual([...folders].sort());
    expect(readdirSync("src/runtime/entries").sort()).toEqual(
      Object.keys(entryNeeds).map((name) => `${name}.ts`),
    );
  });

  test("no folder imports from a later one", () => {
    expect(imports.length).toBeGreaterThan(files.length);
    expect(imports.filter(([from, to]) => rankOf(to) > rankOf(from))).toEqual([]);
  });

  test("only the entry points and the fallback storage import an engine", () => {
    const entering = imports.filter(
      ([from, to]) => engineOf(to) && engineOf(to) !== engineOf(from),
    );
    expect(entering.filter(([from]) => !from.startsWith("entries/"))).toEqual([
      ["engines/fallback.ts", "engines/sqlite/storage.js"],
    ]);
  });

  test("only engines, node and testing use the file system", () => {
    const users = files.filter((file) => packagesOf(file).includes("node:fs"));
    expect(new Set(users.map((it) => it.split("/")[0]))).toEqual(
      new Set(["engines", "node", "testing"]),
    );
  });

  test("a driver is imported only by its engine, and SQLite's only by its adapter", () => {
    const usersOf = (name) => files.filter((file) => packagesOf(file).includes(name));
    expect(new Set(usersOf("pg").map(engineOf))).toEqual(new Set(["engines/postgres"]));
    expect(new Set(usersOf("mysql2").map(engineOf))).toEqual(new Set(["engines/mysql"]));
    expect(new Set(usersOf("better-sqlite3"))).toEqual(
      new Set(["engines/sqlite/native/better-sqlite3.ts", "engines/sqlite/native/installed.ts"]),
    );
  });

  test.for(Object.entries(entryNeeds))("the entry point %s loads only %j", ([name, needs]) => {
    const loaded = loadedWith(`entries/${name}.ts`);
    const optional = loaded.filter((it) => it in manifest.peerDependenciesMeta);
    expect(new Set([...optional, ...loaded.flatMap((it) => engineOf(it) ?? [])])).toEqual(
      new Set(needs),
    );
  });

  test("the client loads nothing of Node", () => {
    const ofNode = (entry) =>
      loadedWith(`entries/${entry}.ts`).filter((it) => it.startsWith("node:"));
    expect(ofNode("client")).toEqual([]);
    expect(ofNode("main")).toContain("node:util");
  });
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
