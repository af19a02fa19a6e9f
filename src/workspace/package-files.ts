import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { globSync } from "tinyglobby";

/** Bytes by path from the package's folder, in the order of the paths. */
export type PackageFiles = ReadonlyMap<string, Buffer>;

/**
 * Reads the files that a package ships. `listed` has the files and folders under `files` in its
 * package.json.
 */
export function packageFiles(folder: string, listed: readonly string[]): PackageFiles {
  const paths = globSync(["package.json", "LICENSE", "README.md", ...listed], { cwd: folder });
  return new Map(paths.sort().map((path) => [path, readFileSync(join(folder, path))]));
}

/** Returns a hash that distinguishes two builds of the same version. */
export function fingerprintOf(files: PackageFiles): string {
  const hash = createHash("sha256");
  for (const [path, bytes] of files) hash.update(`${path}\0${bytes.length}\0`).update(bytes);
  return hash.digest("hex").slice(0, 12);
}
