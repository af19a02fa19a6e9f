import { readdirSync } from "node:fs";
import { basename, dirname, extname, join, resolve } from "node:path";
import { describe, expect, test } from "vitest";
import { allEngines } from "../../src/engines/index.js";
import { historyOf } from "../../src/migrate/history.js";
import { resolveServer } from "../../src/model/server.js";
import { loadSpec } from "../../src/spec/load.js";
import { Problems } from "../../src/spec/problems.js";
import { fixture } from "../support/project.js";

// A case is a folder with `before.yaml`, `after.yaml` and each engine's expected SQL. Without
// `before.yaml` it is a first migration. `# allow-drop: item.name` in a spec stands for that flag.
const cases = "test/golden/migrations";

const specFile = resolve("/project/specs/shop.yaml");

/** Plans a spec's migration and adds what is due to `files`, a map by path. Returns what was due. */
function generate(files, spec, engine) {
  files.set(specFile, `${spec}storage: ${engine}\n`);
  const sources = {
    read: (file) =>
      files.has(file)
        ? Buffer.from(files.get(file))
        : { code: "unreadable-file", reason: "does not exist" },
    glob: (pattern, folder) =>
      [...files.keys()].filter((it) => dirname(it) === folder && extname(it) === extname(pattern)),
  };
  const allowed = [...spec.matchAll(/^# allow-drop: (\S+)/gm)].map(([, target]) => target);
  const problems = new Problems();
  const loaded = loadSpec(specFile, sources, problems);
  expect(problems.diagnostics).toEqual([]);
  const { pendingFiles } = historyOf(
    resolveServer(loaded, sources, problems),
    allowed,
    sources,
    problems,
  );
  expect(problems.diagnostics).toEqual([]);
  for (const [file, text] of pendingFiles) files.set(file, text);
  return [...pendingFiles];
}

describe.each(readdirSync(cases))("%s", (name) => {
  const folder = join(cases, name);

  test.each(allEngines.map((engine) => engine.name))("on %s", async (engine) => {
    const files = new Map();
    if (readdirSync(folder).includes("before.yaml"))
      generate(files, fixture(join(folder, "before.yaml")), engine);
    const after = fixture(join(folder, "after.yaml"));
    const scripts = generate(files, after, engine).filter(([file]) => extname(file) === ".sql");
    expect(scripts).toHaveLength(1);
    const [[file, sql]] = scripts;
    await expect(`-- ${basename(file)}\n${sql}`).toMatchFileSnapshot(
      resolve(folder, `${engine}.sql`),
    );
    expect(generate(files, after, engine), "a second run has nothing to write").toEqual([]);
  });
});
