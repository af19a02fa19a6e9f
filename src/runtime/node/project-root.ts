import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

/** Code that was compiled into a subfolder must still find the project's one database. */
export function projectRoot(assumedRoot: URL): string {
  const start = fileURLToPath(assumedRoot);
  for (let folder = start; folder !== dirname(folder); folder = dirname(folder)) {
    if (existsSync(join(folder, "package.json"))) return folder;
  }
  return start;
}
