import type { Diagnostic } from "../diagnostics/diagnostic.js";
import type { Compiled } from "./compile.js";

/** The tokenizer is loaded only if a spec has a budget. */
export async function checkBudgets(surfaces: Compiled["surfaces"]): Promise<Diagnostic[]> {
  const diagnostics: Diagnostic[] = [];
  for (const [server, surface] of surfaces) {
    if (Object.keys(server.budget).length === 0) continue;
    const { costReportOf } = await import("../cost/report.js");
    const { overBudget } = await import("../cost/budget.js");
    diagnostics.push(...overBudget(server, await costReportOf(server, surface)));
  }
  return diagnostics;
}
