import { overBudget } from "../cost/budget.js";
import { costReportOf } from "../cost/report.js";
import { hasErrors } from "../diagnostics/diagnostic.js";
import { compile } from "../workspace/compile.js";
import { Disk } from "../workspace/disk.js";
import { locate } from "../workspace/project.js";
import { costText } from "./cost-text.js";
import type { ProjectOptions } from "./options.js";
import { print, printErrors } from "./report.js";

export async function run({ format, ...options }: ProjectOptions): Promise<number> {
  const { diagnostics, surfaces } = await compile(
    locate({ ...options, cwd: process.cwd() }),
    new Disk(),
  );
  if (hasErrors(diagnostics)) return printErrors(diagnostics, format);
  const measured = await Promise.all(
    [...surfaces].map(async ([server, surface]) => ({
      server,
      report: await costReportOf(server, surface),
    })),
  );
  const reports = measured.map(({ report }) => report);
  if (format !== "json") console.log(reports.map(costText).join("\n\n"));
  return print(format, {
    diagnostics: measured.flatMap(({ server, report }) => overBudget(server, report)),
    details: { servers: reports },
  });
}
