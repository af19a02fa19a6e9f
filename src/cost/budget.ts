import { code, type Diagnostic } from "../diagnostics/diagnostic.js";
import type { Server } from "../model/model.js";
import { joinList } from "../runtime/text/wording.js";
import type { CostReport } from "./report.js";
import type { Saving } from "./tokens.js";

function listTopSavings(savings: readonly Saving[]): string {
  return joinList(
    savings.slice(0, 3).map(({ name, saves }) => `${code(name)} (${saves})`),
    "and",
  );
}

export function overBudget({ budget, place, tools }: Server, report: CostReport): Diagnostic[] {
  const found: Diagnostic[] = [];
  const { toolList = Infinity, result = Infinity } = budget;
  if (report.toolList.shown > toolList) {
    const isListed = (name: string) =>
      report.discovery === "list" || tools.some((it) => it.name === name && it.isListed);
    const costliest = report.tools
      .filter(({ name }) => isListed(name))
      .map(({ name, shown }) => ({ name, saves: shown }))
      .sort((a, b) => b.saves - a.saves);
    found.push({
      code: "over-budget",
      location: place.at("budget", "toolList").location,
      message: `the tool list has ${report.toolList.shown} tokens, and the budget is ${toolList}`,
      hint:
        report.discovery === "list" || costliest.length > 0
          ? `the largest costs are ${listTopSavings(costliest)}; see \`mcpgen cost\``
          : "the on-demand tool list cannot be made smaller, so raise the budget",
    });
  }
  for (const { tool, tokens, source, fields } of report.results.filter(
    (it) => it.tokens > result,
  )) {
    found.push({
      code: "over-budget",
      location: place.at("budget", "result").location,
      message: `a default result of ${code(tool)} has ${tokens} tokens on ${source === "data" ? "the spec's data" : "samples"}, and the budget is ${result}`,
      hint: `the largest costs are ${listTopSavings(fields)}; see \`mcpgen cost\``,
    });
  }
  return found;
}
