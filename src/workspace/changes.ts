import {
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmdirSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import type { Diagnostic } from "../diagnostics/diagnostic.js";
import { foldersUpFrom } from "../diagnostics/paths.js";
import { isMarked } from "../emit/marker.js";
import { retryWhileHeldSync } from "../runtime/common/held-files.js";
import type { Output } from "./build.js";

/**
 * A file that must change. It is missing if there is no `before`, and stale if there is no `after`.
 */
export interface Change {
  readonly file: string;
  readonly before?: string;
  readonly after?: string;
  /** Whether the file is a migration or its snapshot. */
  readonly isHistory?: boolean;
}

export interface Comparison {
  readonly changes: readonly Change[];
  /** Errors for files that are in the way and that mcpgen must not overwrite. */
  readonly obstacles: readonly Diagnostic[];
}

/**
 * Returns the text of a regular file, or the path of whatever blocks it. `knownFolders` caches the
 * folders that were checked.
 */
function inspect(file: string, knownFolders: Set<string>): { text?: string; obstacle?: string } {
  for (const folder of knownFolders.has(dirname(file))
    ? []
    : foldersUpFrom(dirname(file)).reverse()) {
    const stats = statSync(folder, { throwIfNoEntry: false });
    if (!stats) return {};
    if (!stats.isDirectory()) return { obstacle: folder };
    knownFolders.add(folder);
  }
  const stats = lstatSync(file, { throwIfNoEntry: false });
  if (!stats) return {};
  // A checkout may have converted line endings to CRLF, which does not count as a change.
  return stats.isFile()
    ? { text: readFileSync(file, "utf8").replaceAll("\r\n", "\n") }
    : { obstacle: file };
}

export function compareWithDisk(
  out: string,
  { files, starters, history, owned }: Output,
): Comparison {
  const changes: Change[] = [];
  const obstacles = new Map<string, string>();
  const folders = new Set<string>();
  const listed = new Set(owned);
  for (const path of owned.filter((it) => !files.has(it))) {
    const file = join(out, path);
    const { text } = inspect(file, folders);
    if (text !== undefined && isMarked(text)) changes.push({ file, before: text });
  }
  for (const [file, after] of history) changes.push({ file, after, isHistory: true });
  for (const [file, after] of starters) if (!existsSync(file)) changes.push({ file, after });
  for (const [path, after] of files) {
    const file = join(out, path);
    const { text, obstacle } = inspect(file, folders);
    if (obstacle !== undefined) obstacles.set(obstacle, "this is in the way of a generated file");
    else if (text === undefined) changes.push({ file, after });
    else if (text === after) continue;
    else if (!listed.has(path))
      obstacles.set(file, "the manifest does not list this file, so it is not overwritten");
    else if (!isMarked(text))
      obstacles.set(file, "this file is no longer marked as generated, so it is not overwritten");
    else changes.push({ file, before: text, after });
  }
  const hint = "move or delete it, and run `mcpgen generate`";
  return {
    changes,
    obstacles: [...obstacles].map(([file, message]) => ({
      code: "foreign-file",
      location: { file },
      message,
      hint,
    })),
  };
}

/** This is the only place where generated files are written to disk. */
export function applyChanges(out: string, changes: readonly Change[]): void {
  for (const { file, after } of changes) {
    if (after === undefined) {
      retryWhileHeldSync(() => rmSync(file));
      for (
        let folder = dirname(file);
        folder !== out && readdirSync(folder).length === 0;
        folder = dirname(folder)
      )
        retryWhileHeldSync(() => rmdirSync(folder));
    } else {
      mkdirSync(dirname(file), { recursive: true });
      retryWhileHeldSync(() => writeFileSync(file, after));
    }
  }
}
