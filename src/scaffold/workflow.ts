import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { kebabCase } from "change-case";
import { parseDocument } from "yaml";
import { foldersUpFrom, portablePath } from "../diagnostics/paths.js";
import type { PackageManager } from "../workspace/package-manager.js";

export const usualWorkflow = ".github/workflows/mcpgen.yml";

export function isIgnoredByGit(root: string, path: string): boolean {
  return spawnSync("git", ["check-ignore", "--quiet", "--", path], { cwd: root }).status === 0;
}

/** Returns the root of the repository that the project is committed to, or is likely to be. */
export function repositoryOf(root: string, { home }: PackageManager): string {
  const repository = foldersUpFrom(root).find((it) => existsSync(join(it, ".git")));
  return repository === undefined || isIgnoredByGit(root, "package.json") ? home : repository;
}

export interface Workflow {
  readonly file: string;
  readonly title: string;
  /** The project's folder in the repository, as the workflow writes it. Empty for its root. */
  readonly folder: string;
}

/** GitHub reads workflows only at a repository's root, where each project needs its own file. */
export function workflowOf(root: string, manager: PackageManager): Workflow {
  const repository = repositoryOf(root, manager);
  const path = portablePath(repository, root);
  // GitHub would take these characters for the start of an expression.
  const folder = path.replaceAll("${{", () => "${{ '${{' }}");
  const usual = join(repository, usualWorkflow);
  if (!existsSync(usual) || folderOf(usual) === folder)
    return { file: usual, title: "mcpgen", folder };
  const name = kebabCase(path || basename(root));
  return { file: usual.replace(/\.yml$/, () => `-${name}.yml`), title: `mcpgen ${name}`, folder };
}

function folderOf(workflow: string): unknown {
  const document = parseDocument(readFileSync(workflow, "utf8"));
  return document.getIn(["defaults", "run", "working-directory"]) ?? "";
}
