import { posix } from "node:path";
import { expect, test } from "vitest";
import { engines } from "../src/engines/index.js";
import { findNodes, sourceFiles, stringOf, wordsOf } from "./support/source-code.js";

const names = Object.keys(engines);
const registry = "src/engines/index.ts";

/** The engine that a file belongs to, if it is in that engine's folders or is its entry point. */
const engineOf = (path) => /^src\/(?:runtime\/)?(?:engines|entries)\/([^/.]+)/.exec(path)?.[1];

function importedPath(node, importer) {
  const specifier = stringOf(node.source);
  return specifier?.startsWith(".")
    ? posix.join(posix.dirname(importer), specifier)
    : specifier?.replace(/^mcpgen-runtime\//, "src/runtime/entries/");
}

/**
 * Finds where a file imports from another's engine, or spells its name as a value or a key. Code that
 * cannot spell a name cannot test for it, whatever form the test would take.
 */
function violationsIn(file) {
  const foreign = names.filter((name) => name !== engineOf(file.path));
  if (file.path === registry || !foreign.some((name) => file.text.includes(name))) return [];
  return findNodes(file, (node) => {
    const member = node.type === "MemberExpression" && !node.computed && node.property.name;
    const imported = engineOf(importedPath(node, file.path) ?? "");
    return [...wordsOf(node), member, imported].some((it) => foreign.includes(it));
  });
}

test("only an engine's own code and the registry name it or import from it", () => {
  expect(sourceFiles.flatMap(violationsIn)).toEqual([
    // The runtime has no registry, so these two choose the engine of `memory` and of `file` storage.
    expect.stringMatching(/^src\/runtime\/engines\/fallback\.ts: import\("\.\/sqlite\//),
    expect.stringMatching(/^src\/runtime\/entries\/files\.ts: import .*\/sqlite\/mirror/),
  ]);
});

test.for([
  'if (engine.name === "sqlite") run();',
  "if (`postgres` !== type) run();",
  'switch (type) { case "postgres": run(); }',
  'storages.includes("postgres");',
  '["sqlite", "file"].includes(type);',
  'const local = new Set(["sqlite"]); local.has(type);',
  "const quote = { postgres: a, other: b }[type];",
  "/^(?:sqlite|file)$/.test(type);",
  "engine === engines.sqlite;",
  "const { postgres } = engines;",
  'import { plan } from "../engines/sqlite/migration.js";',
  'import type { Pool } from "../runtime/engines/postgres/pool.js";',
  'type Pool = import("../runtime/engines/postgres/pool.js").Pool;',
  'export * from "../runtime/entries/postgres.js";',
  'await import("../engines/postgres/index.js");',
  'import "mcpgen-runtime/sqlite";',
])("the check finds %s", (text) => {
  expect(violationsIn({ path: "src/model/example.ts", text })).toHaveLength(1);
});

test.for([
  '// Unlike "sqlite", it needs a server.',
  'const hint = "Write storage: postgres.";',
  'import { engines } from "../engines/index.js"; engines[sqliteOrOther].location;',
])("the check allows %s", (text) => {
  expect(violationsIn({ path: "src/model/example.ts", text })).toEqual([]);
});

test.for([
  ["src/engines/index.ts", 0],
  ["src/engines/sqlite/index.ts", 0],
  ["src/runtime/engines/sqlite/native/driver.ts", 0],
  ["src/runtime/entries/sqlite.ts", 0],
  ["src/engines/storages.ts", 1],
  ["src/engines/postgres/index.ts", 1],
  ["src/runtime/entries/index.ts", 1],
])("SQLite's name in %s counts as %i violations", ([path, count]) => {
  expect(violationsIn({ path, text: 'type === "sqlite";' })).toHaveLength(count);
});
