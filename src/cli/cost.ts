import { overBudget } from "../cost/budget.js";
import { costReportOf } from "../cost/report.js";
import { hasErrors } from "../diagnostics/diagnostic.js";
import { compile } from "../workspace/compile.js";
import { Disk } from "../workspace/disk.js";
import { locate } from "../workspace/project.js";
import { billText } from "./cost-text.js";
import type { ProjectOptions } from "./options.js";
import { print, printErrors } from "./report.js";

export async function run({ format, ...options }: ProjectOptions): Promise<number> {
  const { diagnostics, surfaces } = await compile(
    locate({ ...options, cwd: process.cwd() }),
    new Disk(),
  );
  if (hasErrors(diagnostics)) return printErrors(diagnostics, format);
  const billed = await Promise.all(
    [...surfaces].map(async ([server, surface]) => ({
      server,
      bill: await costReportOf(server, surface),
    })),
  );
  const bills = billed.map(({ bill }) => bill);
  if (format !== "json") console.log(bills.map(billText).join("\n\n"));
  return print(format, {
    diagnostics: billed.flatMap(({ server, bill }) => overBudget(server, bill)),
    details: { servers: bills },
  });
}
