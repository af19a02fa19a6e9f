import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { CannotRunError, hasErrors } from "../diagnostics/diagnostic.js";
import { runtimePackage } from "../emit/runtime.js";
import { jsonText } from "../emit/text.js";
import type { Sources } from "../spec/sources.js";
import { applyChanges } from "../workspace/changes.js";
import { type Generated, planGeneration } from "../workspace/generate.js";
import { declaredDependency, packageManagerOf } from "../workspace/installed.js";
import type { Project } from "../workspace/project.js";
import { newerOutput, upgradeCommand } from "../workspace/version-mismatch.js";
import { dependencyFiles, install, writeFiles } from "./packages.js";
import { vendoredPath } from "./vendor.js";

export interface Upgraded extends Generated {
  /** Paths from the project root, outside the generated code. */
  readonly written: readonly string[];
  readonly removed: readonly string[];
}

/**
 * Brings a project to this version of mcpgen. The generated code changes last, so the old code
 * still runs if anything before that fails.
 */
export async function upgrade(
  project: Project,
  sources: Sources,
  options: { readonly install: boolean },
): Promise<Upgraded> {
  // The install may replace the running mcpgen, so everything is planned before it.
  const planned = await planGeneration(project, sources, newerOutput);
  if (hasErrors(planned.diagnostics)) return { ...planned, written: [], removed: [] };
  const { root } = project;
  const packageText = contentOf(join(root, "package.json"))?.toString();
  const files = dependencyFiles(root, packageText ?? jsonText({ private: true }), planned.servers, {
    replacesMcpgen: true,
  });
  const manager = packageManagerOf(root);
  const restore = restorer([...files.keys(), manager.lockfile].map((path) => join(root, path)));
  const oldTarballs = tarballsOf(root);
  writeFiles(root, files);
  if (options.install && !install(root, manager)) {
    restore();
    throw new CannotRunError(
      `${manager.name} install failed, so package.json, the lockfile and the generated code are as they were`,
      `fix the cause that it printed, and run \`${upgradeCommand(project)}\` again`,
    );
  }
  applyChanges(project.out, planned.changes);
  const inUse = tarballsOf(root);
  const removed = oldTarballs.filter((it) => !inUse.includes(it) && existsSync(join(root, it)));
  for (const path of removed) rmSync(join(root, path));
  return { ...planned, written: [...files.keys()], removed };
}

function contentOf(file: string): Buffer | undefined {
  return existsSync(file) ? readFileSync(file) : undefined;
}

/** Returns a function that puts these files back as they are now. */
function restorer(files: readonly string[]): () => void {
  const contents = files.map((file) => [file, contentOf(file)] as const);
  return () => {
    for (const [file, content] of contents)
      if (content) writeFileSync(file, content);
      else rmSync(file, { force: true });
  };
}

function tarballsOf(root: string): string[] {
  return ["mcpgen", runtimePackage].flatMap(
    (name) => vendoredPath(declaredDependency(root, name)?.range) ?? [],
  );
}
