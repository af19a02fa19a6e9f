import { spawnSync } from "node:child_process";
import { mkdirSync, realpathSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { runtimePackage } from "../emit/runtime.js";
import { allEngines } from "../engines/index.js";
import type { Server } from "../model/model.js";
import { inMemoryPackages, loader, optionalPackages } from "../workspace/dependencies.js";
import { dependencyIn, installedFolder, type PackageManager } from "../workspace/installed.js";
import { rangeOf } from "../workspace/package.js";
import { absentEntries, type Entry, parsePackage, withEntries } from "./package-json.js";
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

/** Text or bytes by path from the project root. */
export type ProjectFiles = ReadonlyMap<string, string | Uint8Array>;

/**
 * Returns the files that make a project depend on this runtime and on everything that its servers
 * need. Existing versions of other packages are kept. So is that of mcpgen, unless `replacesMcpgen`
 * is set.
 */
export function dependencyFiles(
  root: string,
  packageText: string,
  servers: readonly Server[],
  { replacesMcpgen }: { replacesMcpgen: boolean },
): ProjectFiles {
  const manifest = parsePackage(packageText);
  const keepsMcpgen = dependencyIn(manifest, "mcpgen") && (!replacesMcpgen || isOwnMcpgen(root));
  const own: [name: string, usualSection: string, source: Source][] = [
    [runtimePackage, "dependencies", runtimeSource(root)],
  ];
  if (!keepsMcpgen) own.push(["mcpgen", "devDependencies", mcpgenSource(root)]);
  const entries = [
    ...own.map(([name, usual, { range }]): Entry => {
      return [dependencyIn(manifest, name)?.section ?? usual, name, range];
    }),
    ...Object.entries(neededPackages(servers)).flatMap(([section, names]) =>
      names
        .filter((name) => !dependencyIn(manifest, name))
        .map((name): Entry => [section, name, rangeOf(name)]),
    ),
  ].sort(([a, first], [b, second]) => (`${a} ${first}` < `${b} ${second}` ? -1 : 1));
  // Newer npm runs only the install scripts that are listed, and mcpgen needs these binaries.
  const scripts = [...allEngines.flatMap((it) => it.nativePackages), "esbuild"].map(
    (name): Entry => ["allowScripts", name, true],
  );
  const text = withEntries(packageText, [...entries, ...absentEntries(packageText, scripts)]);
  return new Map<string, string | Uint8Array>([
    ...own.flatMap(([, , { file }]) => (file ? [file] : [])),
    ...(text === packageText ? [] : [["package.json", text] as const]),
  ]);
}

/** Returns whether the running mcpgen is the one that is installed in the project. */
function isOwnMcpgen(root: string): boolean {
  const installed = installedFolder(root, "mcpgen");
  return installed !== undefined && realpathSync(installed) === realpathSync(mcpgenFolder);
}

export function writeFiles(root: string, files: ProjectFiles): void {
  for (const [path, content] of files) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), content);
  }
}

/** Returns whether the package manager succeeded. It prints to the user's terminal. */
export function install(root: string, { name }: PackageManager): boolean {
  console.log(`Running ${name} install. A database's driver may take two minutes to compile.`);
  // Under `npx --package`, an npx in some install script would run that package instead of its own.
  const env = { ...process.env, npm_config_package: undefined };
  const options = {
    cwd: root,
    env,
    stdio: "inherit",
    shell: process.platform === "win32",
  } as const;
  return spawnSync(name, ["install"], options).status === 0;
}
