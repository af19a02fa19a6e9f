import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { globSync } from "tinyglobby";
import { foldersUpFrom, portablePath } from "../../diagnostics/paths.js";
import type { Layout } from "../../emit/paths.js";
import { globText } from "../../emit/text.js";
import { manifestName, readManifest } from "../../workspace/manifest.js";
import type { PackageManager } from "../../workspace/package-manager.js";
import type { Edits } from "../edits.js";
import { addAbsentEntries } from "../package-json.js";
import { schemaFile } from "../spec-schema.js";
import { ignoreInEslint } from "./eslint.js";
import { extendIgnoreFile } from "./ignore-file.js";
import { formatWithPrettier, usesPrettier } from "./prettier.js";
import { excludeFromTypeScript } from "./tsconfig.js";

/** The code that `mcp:typecheck` and `mcp:test` cover, besides the output folder. */
const otherCode = ["specs/*.handlers.ts", "vitest.mcp.config.mjs"];

/** The files that mcpgen or a server writes, besides the output folder. */
const otherOutput = ["dist/*.mjs", "specs/*.yaml", "specs/data/", "specs/migrations/"];

/** Returns the folders whose tools see the project's files, from its own up to the workspace's. */
function foldersOf(root: string, { home }: PackageManager): string[] {
  const folders = foldersUpFrom(root);
  return folders.slice(0, folders.indexOf(home) + 1);
}

/** Returns the output folder, or only mcpgen's part of it if the app keeps other code there. */
function generatedPaths(out: string): string[] {
  const manifest = readManifest(out);
  const files = "code" in manifest ? [] : manifest.files;
  const own = new Set([...files.map((it) => it.replace(/\/.*/, "")), manifestName]);
  const isShared = existsSync(out) && readdirSync(out).some((it) => !own.has(it));
  return isShared ? [...own].map((it) => join(out, it)) : [out];
}

export function recordSettings(edits: Edits, { root, usualOut, imports }: Layout): void {
  addAbsentEntries(edits, root, [
    [["mcpgen", "out"], portablePath(root, usualOut)],
    [["mcpgen", "imports"], imports],
  ]);
}

/**
 * Keeps the app's own compiler away from code that has just been generated for the first time. An
 * app that had such code before may depend on compiling it.
 */
export function fitIntoBuild(edits: Edits, { root, out }: Layout, manager: PackageManager): void {
  const own = [
    ...generatedPaths(out),
    ...globSync(otherCode, { cwd: root }).map((it) => join(root, it)),
  ];
  for (const folder of foldersOf(root, manager))
    excludeFromTypeScript(edits, folder, { own, specs: join(root, "specs") });
}

/** Makes the app's linter and formatter ignore mcpgen's files. Returns what the user must do by hand. */
export function fitIntoChecks(
  edits: Edits,
  { root, out }: Layout,
  manager: PackageManager,
): string[] {
  const generated = generatedPaths(out).map(
    (it) => globText(portablePath(root, it)) + (it.endsWith(manifestName) ? "" : "/"),
  );
  const schema = manager.linker === "pnp" ? [portablePath(root, schemaFile(root, manager))] : [];
  return foldersOf(root, manager).flatMap((folder) => {
    if (usesPrettier(folder)) {
      const patterns = [...generated, ...otherOutput, ...schema];
      extendIgnoreFile(edits, join(folder, ".prettierignore"), { root, patterns });
    }
    const patterns = [...generated, "dist/*.mjs", ...otherCode];
    return ignoreInEslint(edits, folder, { root, patterns });
  });
}

/** Formats the files with the app's Prettier, if it has one. Returns a warning if that fails. */
export function formatForApp(
  root: string,
  manager: PackageManager,
  files: readonly string[],
): string[] {
  const folder = foldersOf(root, manager).find(usesPrettier);
  return folder === undefined ? [] : formatWithPrettier(folder, files);
}
