import { existsSync } from "node:fs";
import { join } from "node:path";
import { foldersUpFrom } from "../diagnostics/paths.js";
import { isObject } from "../runtime/values/json.js";
import { pnpFolder, pnpScriptFor } from "./plug-n-play.js";
import { readPackage } from "./settings.js";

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
  return dependencyIn(readPackage(root), name);
}

/** Returns the folder from which Node would load a package for the code in `from`. */
export function installedFolder(
  from: string,
  name: string,
  script = pnpScriptFor(from),
): string | undefined {
  if (script !== undefined) return pnpFolder(script, from, name);
  return foldersUpFrom(from)
    .map((folder) => join(folder, "node_modules", name))
    .find((folder) => existsSync(folder));
}
