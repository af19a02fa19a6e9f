import { readFileSync, statSync } from "node:fs";
import { resolve } from "node:path";
import { globSync } from "tinyglobby";
import { messageOf } from "../runtime/common/errors.js";
import { missingFile, type Sources, type Unreadable } from "../spec/sources.js";

function stampOf(file: string): string {
  try {
    const { mtimeMs, ctimeMs, size, ino } = statSync(file);
    return [mtimeMs, ctimeMs, size, ino].join();
  } catch {
    return "unreadable";
  }
}

/** Reads from the disk, and remembers what it read so that a change can be noticed. */
export class Disk implements Sources {
  readonly #stamps = new Map<string, string>();
  readonly #globs: { list: () => string[]; found: string }[] = [];

  read(file: string, maxBytes: number): Uint8Array | Unreadable {
    // The stamp is taken before the read, so that a write during the read counts as a change.
    if (!this.#stamps.has(file)) this.#stamps.set(file, stampOf(file));
    try {
      const stats = statSync(file, { throwIfNoEntry: false });
      if (!stats) return missingFile;
      if (!stats.isFile()) return { code: "unreadable-file", reason: "is not a plain file" };
      if (stats.size > maxBytes)
        return {
          code: "too-large",
          reason: `is larger than the limit of ${maxBytes / 2 ** 20} MB`,
        };
      return readFileSync(file);
    } catch (error) {
      return { code: "unreadable-file", reason: `cannot be read (${messageOf(error)})` };
    }
  }

  glob(pattern: string, folder: string): string[] {
    const options = { cwd: folder, expandDirectories: false, ignore: ["**/node_modules/**"] };
    const list = () =>
      globSync(pattern, options)
        .sort()
        .map((file) => resolve(folder, file));
    const files = list();
    this.#globs.push({ list, found: files.join("\0") });
    return files;
  }

  hasChanged(): boolean {
    return (
      [...this.#stamps].some(([file, stamp]) => stampOf(file) !== stamp) ||
      this.#globs.some(({ list, found }) => list().join("\0") !== found)
    );
  }
}
