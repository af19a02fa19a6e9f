import {
  existsSync,
  mkdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { globSync } from "tinyglobby";
import { CannotRunError } from "../../diagnostics/diagnostic.js";
import { foldersUpFrom } from "../../diagnostics/paths.js";
import { marker } from "../../emit/marker.js";
import { isObject } from "../../runtime/values/json.js";
import { describeMissing } from "../../workspace/dependencies.js";
import { installedFolder } from "../../workspace/installed.js";
import { pnpScriptFor } from "../../workspace/plug-n-play.js";
import type { Project } from "../../workspace/project.js";
import { readPackage } from "../../workspace/settings.js";
import { bundleFolder } from "./locations.js";

const markerFile = ".mcpgen";

/** Copies that an earlier build left would hide the project's own packages from a new bundle. */
export function removeCopiedPackages({ root }: Project): void {
  const folder = join(root, bundleFolder, "node_modules");
  if (existsSync(join(folder, markerFile))) rmSync(folder, { recursive: true });
}

/**
 * Copies these packages and all that they depend on beside the bundles, where Node finds them
 * whichever way the package manager keeps its own.
 */
export function copyPackages(project: Project, names: readonly string[]): void {
  if (names.length === 0) return;
  const top = join(project.root, bundleFolder);
  const missing = names.filter((name) => !installedFolder(project.out, name));
  if (missing.length > 0) {
    const { message, hint } = describeMissing(project, missing);
    throw new CannotRunError(message, hint);
  }
  if (existsSync(join(top, "node_modules")))
    throw new CannotRunError(
      `${bundleFolder}/node_modules was not made by mcpgen`,
      "move or delete it",
    );
  mkdirSync(join(top, "node_modules"));
  writeFileSync(join(top, "node_modules", markerFile), `${marker()}\n`);

  // A package in Yarn's cache is outside the project.
  const script = pnpScriptFor(project.root);
  const sources = new Map<string, string>();
  const place = (needed: readonly string[], from: string, target: string) => {
    for (const name of needed) {
      // An optional dependency may be absent.
      const found = installedFolder(from, name, script);
      const visible = foldersUpFrom(target)
        .map((folder) => sources.get(join(folder, "node_modules", name)))
        .find((it) => it !== undefined);
      if (found === undefined || realpathSync(found) === visible) continue;
      // A second version goes below the package that needs it.
      sources.set(join(visible ? target : top, "node_modules", name), realpathSync(found));
    }
  };
  place(names, project.out, top);
  // The loop also visits what it adds.
  for (const [target, source] of sources) {
    copyFolder(source, target);
    place(dependenciesOf(source), source, target);
  }
}

function dependenciesOf(folder: string): string[] {
  const { dependencies, optionalDependencies, peerDependencies } = readPackage(folder) ?? {};
  return [dependencies, optionalDependencies, peerDependencies].flatMap((it) =>
    isObject(it) ? Object.keys(it) : [],
  );
}

/** `cpSync` cannot read from Yarn's zip files. */
function copyFolder(source: string, target: string): void {
  for (const path of globSync("**", { cwd: source, dot: true, ignore: ["node_modules/**"] })) {
    const [from, to] = [join(source, path), join(target, path)];
    mkdirSync(dirname(to), { recursive: true });
    writeFileSync(to, readFileSync(from), { mode: statSync(from).mode });
  }
}
