import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { extract } from "tar";
import { expect, test } from "vitest";
import { runtimeVersion } from "../src/runtime/common/version.js";
import { tarball } from "../src/scaffold/tarball.js";
import { runtimeSource } from "../src/scaffold/vendor.js";
import { fingerprintOf, packageFiles } from "../src/workspace/package-files.js";
import { ownPackage, rangeOf } from "../src/workspace/package.js";
import { ownRuntimeFolder } from "../src/workspace/runtime-package.js";
import { withFields } from "./support/compile.js";
import { fixture, Project, temporaryFolder } from "./support/project.js";

const manifest = JSON.parse(fixture("packages/runtime/package.json"));

test("the runtime has mcpgen's version, and depends on the versions that are tested here", () => {
  expect([manifest.version, runtimeVersion]).toEqual([ownPackage.version, ownPackage.version]);
  for (const [name, range] of Object.entries(manifest.dependencies))
    expect({ name, range }).toEqual({ name, range: rangeOf(name) });
});

test("the packed runtime holds the built package, source maps included", async () => {
  const folder = temporaryFolder();
  const [, bytes] = runtimeSource(folder).file;
  writeFileSync(join(folder, "runtime.tgz"), bytes);
  await extract({ file: join(folder, "runtime.tgz"), cwd: folder, strict: true });
  const unpacked = packageFiles(join(folder, "package"), ["dist"]);
  expect(fingerprintOf(unpacked)).toBe(fingerprintOf(packageFiles(ownRuntimeFolder, ["dist"])));
  for (const name of readdirSync("src/runtime/entries"))
    for (const extension of [".js", ".d.ts"])
      expect([...unpacked.keys()]).toContain(`dist/entries/${name.replace(".ts", extension)}`);
  expect(JSON.parse(unpacked.get("dist/common/errors.js.map")).sourcesContent).toEqual([
    fixture("src/runtime/common/errors.ts"),
  ]);
});

test("the same files give the same bytes, and other files another name", () => {
  const packed = (files) => packageFiles(new Project(files).root, ["dist"]);
  const [first, again, edited, moved] = [
    { "dist/a.js": "a", "dist/b.js": "b" },
    { "dist/b.js": "b", "dist/a.js": "a" },
    { "dist/a.js": "a", "dist/b.js": "c" },
    { "dist/a.js": "a", "dist/c.js": "b" },
  ].map(packed);
  expect(tarball(again)).toEqual(tarball(first));
  expect(fingerprintOf(again)).toBe(fingerprintOf(first));
  expect(new Set([first, edited, moved].map(fingerprintOf)).size).toBe(3);
});

test("code that was generated for another version of the runtime does not start", async () => {
  const project = await new Project({ "specs/s.yaml": withFields("name: string") }).generate();
  project.replace("generated/s/store.ts", `"${runtimeVersion}"`, '"9.0.0"');
  await expect(import(project.path("generated/s/index.ts"))).rejects.toThrow(
    /generated for mcpgen-runtime 9\.0\.0.*mcpgen upgrade/,
  );
});
