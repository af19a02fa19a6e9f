import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Diagnostic } from "../diagnostics/diagnostic.js";
import type { Server } from "../model/model.js";
import type { Sources } from "../spec/sources.js";
import { build } from "./build.js";
import { compareWithDisk } from "./changes.js";
import type { Compiled } from "./compile.js";
import { manifestName } from "./manifest.js";
import type { Project } from "./project.js";

export interface Checked extends Compiled {
  readonly servers: readonly Server[];
  /** How many files `generate` would write or remove. */
  readonly drifted: number;
}

/**
 * Compares the output folder with what the specs generate. `command` is the command that would
 * update it.
 */
export async function check(project: Project, sources: Sources, command: string): Promise<Checked> {
  const { diagnostics, output } = await build(project, sources);
  if (!output) return { diagnostics, servers: [], surfaces: new Map(), drifted: 0 };
  const { changes, obstacles } = compareWithDisk(project.out, output);
  const resultWith = (...found: Diagnostic[]): Checked => ({
    diagnostics: [...diagnostics, ...obstacles, ...found],
    servers: output.servers,
    surfaces: output.surfaces,
    drifted: changes.length,
  });
  if (obstacles.length === 0 && !existsSync(join(project.out, manifestName)))
    return resultWith({
      code: "missing-file",
      location: { file: project.out },
      message: "nothing has been generated here",
      hint: `run \`${command}\`, or give \`--out\` if the code is in another folder`,
    });
  if (changes.length === 0) return resultWith();
  // The diff library is loaded only if the check fails.
  const { driftOf } = await import("./drift.js");
  return resultWith(...changes.map((change) => driftOf(change, command)));
}
