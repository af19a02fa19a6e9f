import { existsSync } from "node:fs";
import { join } from "node:path";
import { structuredPatch } from "diff";
import type { Diagnostic } from "../diagnostics/diagnostic.js";
import type { Server } from "../model/model.js";
import { counted, shorten } from "../runtime/text/wording.js";
import type { Sources } from "../spec/sources.js";
import { build } from "./build.js";
import { type Change, compareWithDisk } from "./changes.js";
import type { Compiled } from "./compile.js";
import { manifestName } from "./manifest.js";
import type { Project } from "./project.js";

export interface Checked extends Compiled {
  readonly servers: readonly Server[];
  /** How many files `generate` would write or remove. */
  readonly drifted: number;
}

const longestDiff = 40;

/** Compares the output folder with what the specs give. `command` is what would mend it. */
export async function check(project: Project, sources: Sources, command: string): Promise<Checked> {
  const { diagnostics, output } = await build(project, sources);
  if (!output) return { diagnostics, servers: [], surfaces: new Map(), drifted: 0 };
  const { changes, obstacles } = compareWithDisk(project.out, output);
  if (obstacles.length === 0 && !existsSync(join(project.out, manifestName))) {
    const hint = `run \`${command}\`, or give \`--out\` if the code is in another folder`;
    const absent: Diagnostic = {
      code: "missing-file",
      location: { file: project.out },
      message: "nothing has been generated here",
      hint,
    };
    return {
      diagnostics: [...diagnostics, absent],
      servers: output.servers,
      surfaces: output.surfaces,
      drifted: changes.length,
    };
  }
  const drift = changes.map((change): Diagnostic => ({
    ...describe(change),
    location: { file: change.file },
    hint: `run \`${command}\``,
  }));
  return {
    diagnostics: [...diagnostics, ...obstacles, ...drift],
    servers: output.servers,
    surfaces: output.surfaces,
    drifted: changes.length,
  };
}

function describe({ before, after, isHistory }: Change): Diagnostic {
  if (isHistory)
    return {
      code: "missing-migration",
      message: "the stored shape has changed, and this is not written yet",
    };
  if (before === undefined) return { code: "missing-file", message: "the file is missing" };
  if (after === undefined)
    return { code: "stale-file", message: "the file belongs to nothing in the specs any more" };
  return {
    code: "changed-file",
    message: "the file (-) differs from what the spec gives (+)",
    diff: diffOf(before, after),
  };
}

function diffOf(before: string, after: string): string {
  const patch = structuredPatch("", "", before, after, "", "", { context: 2, maxEditLength: 2000 });
  if (!patch) return "The differences are too many to show.";
  const lines = patch.hunks.flatMap((hunk) => [
    `@@ -${hunk.oldStart},${hunk.oldLines} +${hunk.newStart},${hunk.newLines} @@`,
    ...hunk.lines,
  ]);
  const rest =
    lines.length > longestDiff ? [`… and ${counted(lines.length - longestDiff, "more line")}`] : [];
  return [...lines.slice(0, longestDiff).map((line) => shorten(line, 1200)), ...rest].join("\n");
}
