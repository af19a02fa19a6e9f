import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { isObject, parseExactJson } from "../runtime/values/json.js";
import { foldersUpFrom } from "./project.js";

export const dependencySections = [
  "dependencies",
  "optionalDependencies",
  "peerDependencies",
  "devDependencies",
] as const;

export type DependencySection = (typeof dependencySections)[number];

export interface Dependency {
  readonly section: DependencySection;
  readonly range: string;
}

/**
 * Returns the section and range with which a parsed package.json declares a package, if it does.
 */
export function dependencyIn(manifest: unknown, name: string): Dependency | undefined {
  for (const section of dependencySections) {
    const ranges = isObject(manifest) ? manifest[section] : undefined;
    const range = isObject(ranges) ? ranges[name] : undefined;
    if (typeof range === "string") return { section, range };
  }
  return undefined;
}

export function declaredDependency(root: string, name: string): Dependency | undefined {
  const file = join(root, "package.json");
  return existsSync(file)
    ? dependencyIn(parseExactJson(readFileSync(file, "utf8").trim()), name)
    : undefined;
}

/** Returns the folder from which Node would load a package for the code in `from`. */
export function installedFolder(from: string, name: string): string | undefined {
  return foldersUpFrom(from)
    .map((folder) => join(folder, "node_modules", name))
    .find((folder) => existsSync(folder));
}

export interface PackageManager {
  readonly name: string;
  readonly lockfile: string;
  /** The command that adds production dependencies. */
  readonly add: string;
}

const npm = { name: "npm", lockfile: "package-lock.json", add: "npm install --save-prod" };
const otherManagers = [
  { name: "pnpm", lockfile: "pnpm-lock.yaml", add: "pnpm add --save-prod" },
  { name: "yarn", lockfile: "yarn.lock", add: "yarn add" },
];

export function packageManagerOf(root: string): PackageManager {
  return otherManagers.find(({ lockfile }) => existsSync(join(root, lockfile))) ?? npm;
}
