import type { CostReport, ResultCost } from "../cost/report.js";
import type { Saving } from "../cost/tokens.js";
import { printable } from "../diagnostics/frame.js";
import { formatCount, quote, joinList } from "../runtime/text/wording.js";
import { alignColumns } from "./table.js";

const barWidth = 16;
const maxSavings = 5;

/** Returns a function that draws a value's bar. The largest value fills the width. */
function barsFor(values: readonly number[]): (value: number) => string {
  const max = Math.max(1, ...values);
  return (value) => "█".repeat(Math.max(1, Math.round((value / max) * barWidth)));
}

function budgetNote(budget: number | undefined): string {
  return budget === undefined ? "" : `budget ${budget}`;
}

function toolRows({ tools, toolsets, toolList, discovery, budget }: CostReport): string[] {
  const bar = barsFor(tools.map(({ shown }) => shown));
  const isListed = discovery === "list";
  return alignColumns([
    [isListed ? "Tool list" : "Tools, found on demand", "Shown", "Whole", ""],
    ...[...tools]
      .sort((a, b) => b.shown - a.shown)
      .map(({ name, shown, whole }) => [`  ${name}`, shown, whole, bar(shown)]),
    ...toolsets.map(({ name, shown, whole }) => [`  Toolset ${name}`, shown, whole]),
    [
      isListed ? "  Total" : "  Total listed",
      toolList.shown,
      toolList.whole,
      budgetNote(budget.toolList),
    ],
  ]);
}

function originOf({ source, rows, input = {} }: ResultCost): string {
  const call = Object.keys(input).length > 0 ? `, for ${printable(quote(input))}` : "";
  return `${rows === undefined ? "1 record" : formatCount(rows, "row")} of ${source}${call}`;
}

function resultRows({ results, unmeasured, budget }: CostReport): string[] {
  const bar = barsFor(results.map(({ tokens }) => tokens));
  const rows = [...results]
    .sort((a, b) => b.tokens - a.tokens)
    .map((it) => [`  ${it.tool}`, it.tokens, bar(it.tokens), originOf(it)]);
  return [
    ...(rows.length > 0
      ? alignColumns([["Default results", "Tokens", budgetNote(budget.result), ""], ...rows])
      : []),
    ...(unmeasured.length > 0
      ? [
          `Not measured, because there is no output or example to go by: ${joinList(unmeasured, "and")}.`,
        ]
      : []),
  ];
}

function savingRows(
  heading: string,
  owners: readonly (readonly [string, readonly Saving[]])[],
): string[] {
  const rows = owners
    .flatMap(([owner, savings]) =>
      savings.map(({ name, saves }) => [`  ${owner}.${name}`, saves] as const),
    )
    .sort((a, b) => b[1] - a[1])
    .slice(0, maxSavings);
  return rows.length > 0 ? alignColumns([[heading, "Saved if left out"], ...rows]) : [];
}

export function costText(report: CostReport): string {
  const sections = [
    [
      `${report.server}, in ${report.tokenizer} tokens. Instructions: ${report.instructions}.`,
      "A model is shown names, descriptions and input schemas; the whole reply has more.",
    ],
    toolRows(report),
    resultRows(report),
    savingRows(
      "Costliest arguments",
      report.tools.map((it) => [it.name, it.arguments]),
    ),
    savingRows(
      "Costliest fields",
      report.results.map((it) => [it.tool, it.fields]),
    ),
  ];
  return sections
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join("\n"))
    .join("\n\n");
}
