import { spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { declaredDependency, installedFolder } from "../../workspace/installed.js";
import { nodeFlags } from "../../workspace/plug-n-play.js";
import { readPackage } from "../../workspace/settings.js";
import { valueAt } from "../package-json.js";

/** Prettier reads `.prettierignore` only from the folder that it runs in. */
export function usesPrettier(folder: string): boolean {
  return (
    declaredDependency(folder, "prettier") !== undefined ||
    readPackage(folder)?.["prettier"] !== undefined ||
    readdirSync(folder).some((name) => /^(\.prettier(rc|ignore)|prettier\.config\.)/.test(name))
  );
}

/**
 * Formats files that the user will own in the app's style, if its Prettier is installed.
 * Returns a warning if that fails.
 */
export function formatWithPrettier(folder: string, files: readonly string[]): string[] {
  const library = installedFolder(folder, "prettier");
  if (library === undefined || files.length === 0) return [];
  const bin = readPackage(library)?.["bin"];
  const program = join(library, String(valueAt(bin, ["prettier"]) ?? bin));
  const args = [...nodeFlags(folder), program, "--write", "--ignore-unknown", ...files];
  const { status, stderr } = spawnSync(process.execPath, args, { cwd: folder, encoding: "utf8" });
  return status === 0 ? [] : [`Prettier could not format the new files. ${stderr.trim()}`];
}
