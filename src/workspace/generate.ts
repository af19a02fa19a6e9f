import { type Diagnostic, hasErrors } from "../diagnostics/diagnostic.js";
import type { Server } from "../model/model.js";
import type { Sources } from "../spec/sources.js";
import { build, type VersionCheck } from "./build.js";
import { applyChanges, type Change, compareWithDisk } from "./changes.js";
import { describeMissing, missingPackages } from "./dependencies.js";
import { withLint } from "./lint.js";
import type { Project } from "./project.js";

export interface Generated {
  readonly diagnostics: readonly Diagnostic[];
  readonly servers: readonly Server[];
  readonly changes: readonly Change[];
}

/**
 * Returns the changes that would bring the output folder up to date. There are none if there is an
 * error.
 */
export async function planGeneration(
  project: Project,
  sources: Sources,
  checkVersion?: VersionCheck,
): Promise<Generated> {
  const { diagnostics, output } = await build(project, sources, checkVersion);
  if (!output) return { diagnostics, servers: [], changes: [] };
  const { changes, obstacles } = compareWithDisk(project.out, output);
  if (hasErrors(obstacles))
    return { diagnostics: [...diagnostics, ...obstacles], servers: [], changes: [] };
  // A lint error should not keep the author from trying the server. `check` fails on it.
  const findings = withLint({ diagnostics, surfaces: output.surfaces }).map((it) => ({
    ...it,
    isTolerated: true,
  }));
  return { diagnostics: findings, servers: output.servers, changes };
}

/** Brings the output folder up to date, or changes nothing. */
export async function generate(
  project: Project,
  sources: Sources,
  checkVersion?: VersionCheck,
): Promise<Generated> {
  const planned = await planGeneration(project, sources, checkVersion);
  applyChanges(project.out, planned.changes);
  const missing = planned.servers.length > 0 ? missingPackages(project, planned.servers) : [];
  if (missing.length === 0) return planned;
  const warning = { code: "missing-package", ...describeMissing(project, missing) } as const;
  return { ...planned, diagnostics: [...planned.diagnostics, warning] };
}
