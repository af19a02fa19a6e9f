import { codeFrameColumns } from "@babel/code-frame";
import { positionAt } from "../runtime/data/decode.js";
import type { Location } from "./diagnostic.js";

const maxWidth = 120;

/** Returns the lines around a finding, with a mark under it. */
export function codeFrame(
  { text, start, end }: NonNullable<Location["excerpt"]>,
  color: boolean,
): string {
  const { line, column } = positionAt(text, start);
  const first = Math.max(1, line - 1);
  // A minified file is one long line, so only the part around the finding is shown.
  const shift = column > maxWidth ? column - maxWidth / 2 : 0;
  const lines = text
    .split("\n", line + 1)
    .slice(first - 1)
    .map((it) => printable(it.slice(shift, shift + maxWidth + 20)));
  const from = column - shift;
  const to = Math.min(from + end - start, (lines[line - first]?.length ?? 0) + 1);
  const range = { start: { line, column: from }, end: { line, column: Math.max(to, from + 1) } };
  const numbered = "\n".repeat(first - 1) + lines.join("\n");
  return codeFrameColumns(numbered, range, { linesAbove: 1, linesBelow: 1, forceColor: color });
}

/** Replaces control characters, which must not reach the terminal. */
export function printable(text: string): string {
  return text.replace(/[^\P{Cc}\n\t]|[\u2028\u2029]/gu, "\ufffd");
}
