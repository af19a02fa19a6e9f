import { existsSync, readFileSync } from "node:fs";
import { join, posix } from "node:path";
import picomatch from "picomatch";
import { parseDocument } from "yaml";
import { foldersUpFrom, portablePath } from "../diagnostics/paths.js";
import { isObject } from "../runtime/values/json.js";
import { readPackage } from "./settings.js";

const managers = {
  npm: { name: "npm", lockfile: "package-lock.json", add: "npm install --save-prod", exec: "npx" },
  pnpm: {
    name: "pnpm",
    lockfile: "pnpm-lock.yaml",
    add: "pnpm add --save-prod",
    exec: "pnpm exec",
  },
  yarn: { name: "yarn", lockfile: "yarn.lock", add: "yarn add", exec: "yarn" },
  // Yarn 1 would print lines of its own around a program's output.
  yarnClassic: { name: "yarn", lockfile: "yarn.lock", add: "yarn add", exec: "npx" },
} as const;

export const lockfiles = Object.values(managers).map(({ lockfile }) => lockfile);

/** The files that the managers write when they have installed something. */
export const installRecords = [
  "node_modules/.package-lock.json",
  "node_modules/.modules.yaml",
  "node_modules/.yarn-integrity",
  ".yarn/install-state.gz",
];

export type ManagerKind = keyof typeof managers;

export interface PackageManager {
  readonly kind: ManagerKind;
  /** Its command. */
  readonly name: string;
  readonly lockfile: string;
  /** The command that adds production dependencies. */
  readonly add: string;
  /** The command that runs a program of an installed package. */
  readonly exec: string;
  /** The folder of the lockfile: the workspace's root, or else the project's. */
  readonly home: string;
  /** Packages are in the `node_modules` of `home`, in that of each project, or in Yarn's cache. */
  readonly linker: "hoisted" | "isolated" | "pnp";
}

export const pnpmSettingsFile = "pnpm-workspace.yaml";

export function packageManagerOf(root: string): PackageManager {
  const home = foldersUpFrom(root).find((it) => it !== root && hasMember(it, root)) ?? root;
  const kind =
    kindNamedBy(declaredManager(home)) ??
    kindOfFiles(home) ??
    // A project that has never been installed takes the manager that started mcpgen.
    kindNamedBy(process.env["npm_config_user_agent"]) ??
    "npm";
  return { kind, ...managers[kind], home, linker: linkerOf(kind, home) };
}

function linkerOf(kind: ManagerKind, home: string): PackageManager["linker"] {
  if (kind !== "yarn") return kind === "pnpm" ? "isolated" : "hoisted";
  const linker = foldersUpFrom(home)
    .map((folder) => readYaml(join(folder, ".yarnrc.yml"))?.["nodeLinker"])
    .find((it) => it !== undefined);
  return linker === "node-modules" ? "hoisted" : linker === "pnpm" ? "isolated" : "pnp";
}

function readYaml(file: string): Record<string, unknown> | undefined {
  const value: unknown = existsSync(file) && parseDocument(readFileSync(file, "utf8")).toJS();
  return isObject(value) ? value : undefined;
}

/** Returns the name and version that a package.json asks for, as in `pnpm@10.4.1`. */
function declaredManager(home: string): string | undefined {
  const { packageManager, devEngines } = readPackage(home) ?? {};
  if (typeof packageManager === "string") return packageManager;
  const [first] = [isObject(devEngines) ? devEngines["packageManager"] : []].flat();
  return isObject(first) ? `${String(first["name"])}@${String(first["version"])}` : undefined;
}

function kindNamedBy(text = ""): ManagerKind | undefined {
  if (/^yarn[@/]\D?1\./.test(text)) return "yarnClassic";
  return (["npm", "pnpm", "yarn"] as const).find((name) => text.startsWith(name));
}

function kindOfFiles(home: string): ManagerKind | undefined {
  const has = (name: string) => existsSync(join(home, name));
  if (has(managers.pnpm.lockfile) || has(pnpmSettingsFile)) return "pnpm";
  if (has(".yarnrc.yml")) return "yarn";
  if (!has(managers.yarn.lockfile)) return has(managers.npm.lockfile) ? "npm" : undefined;
  const isClassic = readFileSync(join(home, managers.yarn.lockfile), "utf8").includes(
    "lockfile v1",
  );
  return isClassic ? "yarnClassic" : "yarn";
}

/** Returns whether `folder` is the root of a workspace that lists `member`. */
function hasMember(folder: string, member: string): boolean {
  const declared = readYaml(join(folder, pnpmSettingsFile)) ?? readPackage(folder)?.["workspaces"];
  const patterns = [isObject(declared) ? declared["packages"] : declared]
    .flat()
    .filter((it) => typeof it === "string");
  const path = portablePath(folder, member);
  const matches = (pattern: string) => picomatch.isMatch(path, posix.join(pattern, "."));
  return (
    patterns.some((it) => !it.startsWith("!") && matches(it)) &&
    !patterns.some((it) => it.startsWith("!") && matches(it.slice(1)))
  );
}
