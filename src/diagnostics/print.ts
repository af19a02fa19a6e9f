import { styleText } from "node:util";
import { positionAt } from "../runtime/data/decode.js";
import { type Diagnostic, isError, type Location } from "./diagnostic.js";
import { codeFrame, printable } from "./frame.js";
import { portablePath } from "./paths.js";

export interface PrintOptions {
  /** Paths are shown relative to this folder. */
  readonly base: string;
  readonly color: boolean;
}

export interface Position {
  readonly file: string;
  readonly line?: number;
  readonly column?: number;
  readonly endLine?: number;
  readonly endColumn?: number;
}

function severityOf(diagnostic: Diagnostic): "error" | "warning" {
  return isError(diagnostic) ? "error" : "warning";
}

export function positionOf({ file, excerpt }: Location, base: string): Position {
  const shown = portablePath(base, file);
  if (!excerpt) return { file: shown };
  const end = positionAt(excerpt.text, excerpt.end);
  return {
    file: shown,
    ...positionAt(excerpt.text, excerpt.start),
    endLine: end.line,
    endColumn: end.column,
  };
}

export function formatLocation(location: Location, base: string): string {
  const { file, line, column } = positionOf(location, base);
  return line === undefined ? file : `${file}:${line}:${column}`;
}

function messageWithHint({ message, hint }: Diagnostic): string {
  return printable(hint === undefined ? message : `${message}; ${hint}`);
}

function ignoreAdvice({ code, at }: Diagnostic): string | undefined {
  return at && `To accept it, add to lint.ignore: { rule: ${code}, at: ${at}, reason: … }`;
}

export function asText(diagnostic: Diagnostic, { base, color }: PrintOptions): string {
  const { code, location, related, diff } = diagnostic;
  const paint = (style: Parameters<typeof styleText>[0], text: string) =>
    color ? styleText(style, text, { validateStream: false }) : text;
  const severity = severityOf(diagnostic);
  const kind = paint(severity === "error" ? "red" : "yellow", `${severity} ${code}`);
  const lines = [
    `${location ? `${paint("bold", formatLocation(location, base))}: ` : ""}${kind}: ${messageWithHint(diagnostic)}`,
  ];
  if (location?.excerpt) lines.push(codeFrame(location.excerpt, color));
  if (related) lines.push(`  The other is at ${formatLocation(related, base)}`);
  if (related?.excerpt) lines.push(codeFrame(related.excerpt, color));
  const advice = ignoreAdvice(diagnostic);
  if (advice) lines.push(paint("dim", `  ${printable(advice)}`));
  for (const line of diff === undefined ? [] : printable(diff).split("\n")) {
    lines.push(paint(line.startsWith("+") ? "green" : line.startsWith("-") ? "red" : "dim", line));
  }
  return lines.join("\n");
}

export function asJson(diagnostic: Diagnostic, base: string): object {
  const { code, location, message, hint, related, diff, at } = diagnostic;
  return {
    code,
    severity: severityOf(diagnostic),
    ...(location && positionOf(location, base)),
    message,
    hint,
    related: related && positionOf(related, base),
    diff,
    ...(at !== undefined && { at }),
  };
}

/** Formats a diagnostic as a workflow command, which GitHub shows on the line in a pull request. */
export function asAnnotation(diagnostic: Diagnostic, base: string): string {
  const { code, location, related, diff } = diagnostic;
  const at = location && positionOf(location, base);
  const oneLine = at?.line === at?.endLine;
  const properties = {
    file: at?.file,
    line: at?.line,
    col: at?.column,
    endColumn: oneLine ? at?.endColumn : undefined,
    title: code,
  };
  const listed = Object.entries(properties).flatMap(([name, value]) =>
    value === undefined
      ? []
      : [`${name}=${String(value).replace(/[%\r\n:,]/g, encodeURIComponent)}`],
  );
  const text = [
    messageWithHint(diagnostic),
    related && `The other is at ${formatLocation(related, base)}`,
    diff,
    ignoreAdvice(diagnostic),
  ]
    .filter(Boolean)
    .join("\n");
  return `::${severityOf(diagnostic)} ${listed.join(",")}::${text.replace(/[%\r\n]/g, encodeURIComponent)}`;
}
