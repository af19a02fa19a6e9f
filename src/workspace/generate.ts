import { existsSync } from "node:fs";
import { join } from "node:path";
import { type Diagnostic, hasErrors } from "../diagnostics/diagnostic.js";
import type { Files } from "../emit/emit.js";
import { packagesOf } from "../emit/runtime.js";
import type { Server } from "../model/model.js";
import type { Sources } from "../spec/sources.js";
import { build } from "./build.js";
import { applyChanges, type Change, compareWithDisk } from "./changes.js";
import { withLint } from "./lint.js";
import { lackOf } from "./package.js";
import { foldersUpFrom, type Project } from "./project.js";

export interface Generated {
  readonly diagnostics: readonly Diagnostic[];
  readonly servers: readonly Server[];
  readonly changes: readonly Change[];
}

/** Brings the output folder up to date, or changes nothing. */
export async function generate(project: Project, sources: Sources): Promise<Generated> {
  const { diagnostics, output } = await build(project, sources);
  if (!output) return { diagnostics, servers: [], changes: [] };
  const { changes, obstacles } = compareWithDisk(project.out, output);
  if (hasErrors(obstacles))
    return { diagnostics: [...diagnostics, ...obstacles], servers: [], changes: [] };
  applyChanges(project.out, changes);
  const warnings = output.servers.length > 0 ? missingPackages(project.out, output.files) : [];
  // A fault of design should not keep its author from trying the server. `check` fails on it.
  const findings = withLint({ diagnostics, surfaces: output.surfaces }).map((it) => ({
    ...it,
    isTolerated: true,
  }));
  return { diagnostics: [...findings, ...warnings], servers: output.servers, changes };
}

function missingPackages(out: string, files: Files): Diagnostic[] {
  const isInstalled = (name: string) =>
    foldersUpFrom(out).some((folder) => existsSync(join(folder, "node_modules", name)));
  const missing = packagesOf(files).filter((name) => !isInstalled(name));
  return missing.length > 0 ? [{ code: "missing-package", ...lackOf(missing) }] : [];
}
