import { formatCount } from "../runtime/text/wording.js";
import { compile } from "../workspace/compile.js";
import { Disk } from "../workspace/disk.js";
import { withLint } from "../workspace/lint.js";
import { locate } from "../workspace/project.js";
import type { ProjectOptions } from "./options.js";
import { findingCount, print } from "./report.js";

export async function run(options: ProjectOptions & { readonly strict: boolean }): Promise<number> {
  const compiled = await compile(locate({ ...options, cwd: process.cwd() }), new Disk());
  const diagnostics = withLint(compiled);
  const summary =
    diagnostics.length > 0
      ? findingCount(diagnostics, options.strict)
      : `No findings in ${formatCount(compiled.surfaces.size, "server")}.`;
  return print(options.format, { diagnostics, summary, isStrict: options.strict });
}
