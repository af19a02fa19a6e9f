import { realpathSync } from "node:fs";
import { join } from "node:path";
import { runtimePackage } from "../emit/runtime.js";
import { packageFile } from "../emit/templates.js";
import { jsonText } from "../emit/text.js";
import type { Server } from "../model/model.js";
import { inMemoryPackages, loader, optionalPackages } from "../workspace/dependencies.js";
import { dependencyIn, installedFolder } from "../workspace/installed.js";
import type { PackageManager } from "../workspace/package-manager.js";
import { isNode20, rangeFor, rangeOf } from "../workspace/package.js";
import { parsePackage } from "../workspace/settings.js";
import type { Edits } from "./edits.js";
import { allowInstallScripts } from "./install-scripts.js";
import { addAbsentEntries, type Entry, withEntries } from "./package-json.js";
import { ownSchema, schemaFile } from "./spec-schema.js";
import { mcpgenFolder, mcpgenSource, runtimeSource, type Source } from "./vendor.js";

const testPackages = [
  "@modelcontextprotocol/client",
  "@modelcontextprotocol/sdk",
  "@types/node",
  "typescript",
  "vitest",
];

/** Returns the packages from a registry that a project with these servers needs. */
export function neededPackages(servers: readonly Server[]): {
  dependencies: string[];
  devDependencies: string[];
} {
  const dependencies = [...optionalPackages(servers), loader].sort();
  const forTests = [...testPackages, ...inMemoryPackages(servers)];
  return { dependencies, devDependencies: forTests.filter((it) => !dependencies.includes(it)) };
}

/**
 * Makes a project depend on this runtime and on everything that its servers need. The user's
 * versions of other packages are kept. So is that of mcpgen, unless `replacesMcpgen` is set.
 */
export function addDependencies(
  edits: Edits,
  { root, manager }: { root: string; manager: PackageManager },
  servers: readonly Server[],
  { replacesMcpgen }: { replacesMcpgen: boolean },
): void {
  const packagePath = join(root, "package.json");
  const text = edits.read(packagePath) ?? jsonText({ private: true });
  const manifest = parsePackage(text);
  const keepsMcpgen = dependencyIn(manifest, "mcpgen") && (!replacesMcpgen || isOwnMcpgen(root));
  const own: [name: string, usualSection: string, source: Source][] = [
    [runtimePackage, "dependencies", runtimeSource(root)],
  ];
  if (!keepsMcpgen) own.push(["mcpgen", "devDependencies", mcpgenSource(root)]);
  const entry = (name: string, usualSection: string, range: string): Entry => [
    [dependencyIn(manifest, name)?.section ?? usualSection, name],
    range,
  ];
  const isChosenByUser = (name: string) =>
    ![undefined, rangeOf(name)].includes(dependencyIn(manifest, name)?.range);
  const entries = [
    ...own.map(([name, usual, { range }]) => entry(name, usual, range)),
    ...Object.entries(neededPackages(servers)).flatMap(([section, names]) =>
      names
        .filter((name) => !isChosenByUser(name))
        .map((name) => entry(name, section, rangeFor(name, manager))),
    ),
  ].sort(([a], [b]) => (a.join(" ") < b.join(" ") ? -1 : 1));
  for (const [, , { file }] of own) if (file) edits.write(join(root, file[0]), file[1]);
  edits.write(packagePath, withEntries(text, entries));
  if (manager.linker === "pnp") edits.write(schemaFile(root, manager), packageFile(ownSchema));
  allowInstallScripts(manager, edits);
  if (manager.kind === "yarnClassic" && isNode20) keepToNode20(edits, manager);
}

/** Yarn 1 would choose versions of these packages that need Node 22, and then refuse to install them. */
function keepToNode20(edits: Edits, manager: PackageManager): void {
  const entries = ["@hono/node-server", "better-sqlite3"].map((name): Entry => [
    ["resolutions", name],
    rangeFor(name, manager),
  ]);
  addAbsentEntries(edits, manager.home, entries);
}

/** Returns whether the running mcpgen is the one that is installed in the project. */
function isOwnMcpgen(root: string): boolean {
  const installed = installedFolder(root, "mcpgen");
  return installed !== undefined && realpathSync(installed) === realpathSync(mcpgenFolder);
}
