import { hasErrors } from "../diagnostics/diagnostic.js";
import { shellWord } from "../emit/text.js";
import { counted } from "../runtime/text/wording.js";
import { check } from "../workspace/check.js";
import { Disk } from "../workspace/disk.js";
import { locate } from "../workspace/project.js";
import type { ProjectOptions } from "./options.js";
import { errorCount, print } from "./report.js";

/** The command that brings the same files up to date. */
export function mendingCommand({ specs = [], out }: Omit<ProjectOptions, "format">): string {
  return ["npx", "mcpgen", "generate", ...specs, ...(out === undefined ? [] : ["--out", out])]
    .map(shellWord)
    .join(" ");
}

export async function run(
  options: ProjectOptions & { readonly database: boolean },
): Promise<number> {
  const command = mendingCommand(options);
  const project = locate({ ...options, cwd: process.cwd() });
  const { diagnostics: own, servers, drifted } = await check(project, new Disk(), command);
  const isCompared = options.database && servers.length > 0;
  const live = isCompared
    ? await (await import("../workspace/databases.js")).checkDatabases(servers, project)
    : [];
  const diagnostics = [...own, ...live];
  const verdict = hasErrors(diagnostics)
    ? `${errorCount(diagnostics)}.`
    : `The generated files of ${counted(servers.length, "server")} match the specs${isCompared ? ", and the unmanaged databases fit them" : ""}.`;
  const summary =
    drifted > 0
      ? `${counted(drifted, "generated file")} out of date. Run this, and commit the result:\n\n  ${command}`
      : verdict;
  return print(options.format, { diagnostics, summary });
}
