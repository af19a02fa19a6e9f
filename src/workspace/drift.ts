import { type StructuredPatch, structuredPatch } from "diff";
import type { Diagnostic } from "../diagnostics/diagnostic.js";
import { formatCount, shorten } from "../runtime/text/wording.js";
import type { Change } from "./changes.js";

const maxDiffLines = 40;

/** `command` is the command that would fix the drift. */
export function driftOf(change: Change, command: string): Diagnostic {
  return { ...describe(change), location: { file: change.file }, hint: `run \`${command}\`` };
}

function describe({ before, after, isHistory }: Change): Diagnostic {
  if (isHistory)
    return {
      code: "missing-migration",
      message: "the stored schema has changed, and this file is not written yet",
    };
  if (before === undefined) return { code: "missing-file", message: "the file is missing" };
  if (after === undefined)
    return { code: "stale-file", message: "the specs no longer generate this file" };
  return {
    code: "changed-file",
    message: "the file (-) differs from what the spec gives (+)",
    diff: diffOf(before, after),
  };
}

function diffOf(before: string, after: string): string {
  const patch = structuredPatch("", "", before, after, "", "", { context: 2, maxEditLength: 2000 });
  if (!patch) return "The differences are too many to show.";
  const lines = hunkLines(patch);
  const rest =
    lines.length > maxDiffLines
      ? [`… and ${formatCount(lines.length - maxDiffLines, "more line")}`]
      : [];
  return [...lines.slice(0, maxDiffLines).map((line) => shorten(line, 1200)), ...rest].join("\n");
}

/** Returns the lines of a unified diff, without the file names. */
export function hunkLines({ hunks }: StructuredPatch): string[] {
  return hunks.flatMap((hunk) => [
    `@@ -${hunk.oldStart},${hunk.oldLines} +${hunk.newStart},${hunk.newLines} @@`,
    ...hunk.lines,
  ]);
}
