import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { isObject } from "../runtime/values/json.js";
import { rangeOf } from "../workspace/package.js";
import { parsePackage, serverPackages, testPackages } from "./package-json.js";

/** The first number that may not change: the major version, or the minor one of 0.x. */
function lineOf(range: unknown): number {
  const [, major, minor] = /(\d+)(?:\.(\d+))?/.exec(String(range)) ?? [];
  return major === "0" ? Number(minor) / 1000 : Number(major);
}

/** What `init` left as it was in an existing app, and that may keep the server from working. */
export function cautions(root: string): string[] {
  const manifest = parsePackage(readFileSync(join(root, "package.json"), "utf8"));
  const ranges = [manifest["dependencies"], manifest["devDependencies"]].filter(isObject);
  const older = [...serverPackages, ...testPackages].flatMap((name) => {
    const range = ranges.find((section) => name in section)?.[name];
    return lineOf(range) < lineOf(rangeOf(name))
      ? [
          `The package has ${name} ${String(range)}, and generated code is tested with ${rangeOf(name)}.`,
        ]
      : [];
  });
  const isIgnored =
    spawnSync("git", ["check-ignore", "--quiet", "generated/manifest.json"], { cwd: root })
      .status === 0;
  // Given no paths, these two take every test file in the package for theirs.
  const test = isObject(manifest["scripts"]) ? String(manifest["scripts"]["test"]) : "";
  const runner = /\b(jest|node --test)(?: +--\S+)* *(?:$|&&)/.exec(test)?.[1];
  return [
    ...older,
    ...(isIgnored
      ? ["Git ignores generated/. Take it out of .gitignore, or CI will have nothing to check."]
      : []),
    ...(runner === undefined
      ? []
      : [`The contract tests need vitest. Keep \`${runner}\` out of generated/, or it may fail.`]),
  ];
}
