import { tokenizer } from "../cost/tokens.js";
import { printable } from "../diagnostics/frame.js";
import { formatLocation } from "../diagnostics/print.js";
import { impacts } from "../diagnostics/rules.js";
import { markdownCell } from "../runtime/text/markdown.js";
import type { ClassifiedChange, ServerDiff } from "../workspace/diff.js";
import { alignColumns } from "./table.js";

function kindOf({ impact, accepted }: ClassifiedChange): string {
  return accepted === undefined ? impact : "accepted";
}

function messageWithReason({ message, accepted }: ClassifiedChange): string {
  const text = accepted === undefined ? message : `${message} (${accepted.trim()})`;
  return printable(text).replace(/\s+/g, " ");
}

function headline({ status, changes, tokens: { before, after } }: ServerDiff): string {
  if (status === "new")
    return `a new server, which the base does not have. Tool list: ${after} tokens (${tokenizer}).`;
  const counts = [...impacts, "accepted"].flatMap((kind) => {
    const { length } = changes.filter((it) => kindOf(it) === kind);
    return length > 0 ? [`${length} ${kind}`] : [];
  });
  const tokens =
    before === after
      ? `${after} tokens (${tokenizer}), as before`
      : `${before} → ${after} tokens (${after > before ? "+" : ""}${after - before}, ${tokenizer})`;
  return `${counts.join(", ") || "no change for callers"}. Tool list: ${tokens}.`;
}

export function diffText(server: ServerDiff, base: string): string {
  const rows = server.changes.map((it) => [
    kindOf(it),
    it.rule,
    `${printable(it.at)}: ${messageWithReason(it)}${it.location ? ` (${formatLocation(it.location, base)})` : ""}`,
  ]);
  const lines = [
    ...alignColumns(rows),
    ...server.losses.map(({ message }) => `Destructive migration: ${printable(message)}.`),
    ...server.notes,
  ];
  return [`${server.name}: ${headline(server)}`, ...lines.map((line) => `  ${line}`)].join("\n");
}

/** A pull request comment has a length limit. The worst changes come first, so they are kept. */
const maxRows = 100;

function table(changes: readonly ClassifiedChange[]): string {
  const rows = changes.slice(0, maxRows).map((it) => {
    const kind = kindOf(it) === "breaking" ? "**breaking**" : kindOf(it);
    return `| ${kind} | ${markdownCell(it.at)} | ${markdownCell(messageWithReason(it))} | \`${it.rule}\` |`;
  });
  const rest = changes.length > maxRows ? [`\nAnd ${changes.length - maxRows} more.`] : [];
  return ["| Impact | Where | Change | Rule |", "| --- | --- | --- | --- |", ...rows, ...rest].join(
    "\n",
  );
}

export function diffMarkdown(server: ServerDiff): string {
  const isMild = ({ impact }: ClassifiedChange) => impact === "wording" || impact === "safe";
  const [serious, mild] = [
    server.changes.filter((it) => !isMild(it)),
    server.changes.filter(isMild),
  ];
  return [
    `**${markdownCell(server.name)}**: ${headline(server)}`,
    serious.length > 0 && table(serious),
    ...server.losses.map(
      ({ message }) => `> **Destructive migration:** ${markdownCell(message.replaceAll("`", ""))}.`,
    ),
    mild.length > 0 &&
      `<details><summary>Wording and safe changes</summary>\n\n${table(mild)}\n\n</details>`,
    ...server.notes,
  ]
    .filter(Boolean)
    .join("\n\n");
}
