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
import { isMarked } from "../emit/marker.js";
import type { Output } from "./build.js";
import { foldersUpFrom } from "./project.js";

/** A file that is not as it should be. Without `before` it is missing, and without `after` stale. */
export interface Change {
  readonly file: string;
  readonly before?: string;
  readonly after?: string;
  /** A migration or its snapshot. */
  readonly isHistory?: boolean;
}

export interface Comparison {
  readonly changes: readonly Change[];
  /** Files in the way that are not mcpgen's to overwrite. */
  readonly obstacles: readonly Diagnostic[];
}

/** The text of a plain file, or the path of whatever else is in its way. `sound` holds known folders. */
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
  // A checkout may have turned line ends into CRLF, which changes nothing.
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
      obstacles.set(file, "this file has lost its mark as generated, so it is not overwritten");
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

/** The one place where generated files reach the disk. */
export function applyChanges(out: string, changes: readonly Change[]): void {
  for (const { file, after } of changes) {
    if (after === undefined) {
      rmSync(file);
      for (
        let folder = dirname(file);
        folder !== out && readdirSync(folder).length === 0;
        folder = dirname(folder)
      )
        rmdirSync(folder);
    } else {
      mkdirSync(dirname(file), { recursive: true });
      writeFileSync(file, after);
    }
  }
}
