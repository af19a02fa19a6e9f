import { relative, sep } from "node:path";
import { styleText } from "node:util";
import { positionAt } from "../runtime/data/decode.js";
import { severityOf } from "./codes.js";
import type { Diagnostic, Location } from "./diagnostic.js";
import { frameOf, printable } from "./frame.js";

export interface PrintOptions {
  /** Paths are shown from here. */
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

function positionOf({ file, excerpt }: Location, base: string): Position {
  const shown = relative(base, file).replaceAll(sep, "/");
  if (!excerpt) return { file: shown };
  const end = positionAt(excerpt.text, excerpt.end);
  return {
    file: shown,
    ...positionAt(excerpt.text, excerpt.start),
    endLine: end.line,
    endColumn: end.column,
  };
}

function label(location: Location, base: string): string {
  const { file, line, column } = positionOf(location, base);
  return line === undefined ? file : `${file}:${line}:${column}`;
}

function sentence({ message, hint }: Diagnostic): string {
  return printable(hint === undefined ? message : `${message}; ${hint}`);
}

export function asText(diagnostic: Diagnostic, { base, color }: PrintOptions): string {
  const { code, location, related, diff } = diagnostic;
  const paint = (style: Parameters<typeof styleText>[0], text: string) =>
    color ? styleText(style, text, { validateStream: false }) : text;
  const severity = severityOf(code);
  const kind = paint(severity === "error" ? "red" : "yellow", `${severity} ${code}`);
  const lines = [
    `${location ? `${paint("bold", label(location, base))}: ` : ""}${kind}: ${sentence(diagnostic)}`,
  ];
  if (location?.excerpt) lines.push(frameOf(location.excerpt, color));
  if (related) lines.push(`  The other is at ${label(related, base)}`);
  if (related?.excerpt) lines.push(frameOf(related.excerpt, color));
  for (const line of diff === undefined ? [] : printable(diff).split("\n")) {
    lines.push(paint(line.startsWith("+") ? "green" : line.startsWith("-") ? "red" : "dim", line));
  }
  return lines.join("\n");
}

export function asJson(
  { code, location, message, hint, related, diff }: Diagnostic,
  base: string,
): object {
  return {
    code,
    severity: severityOf(code),
    ...(location && positionOf(location, base)),
    message,
    hint,
    related: related && positionOf(related, base),
    diff,
  };
}

/** A workflow command, which GitHub shows on the line in a pull request. */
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
  const text = [sentence(diagnostic), related && `The other is at ${label(related, base)}`, diff]
    .filter(Boolean)
    .join("\n");
  return `::${severityOf(code)} ${listed.join(",")}::${text.replace(/[%\r\n]/g, encodeURIComponent)}`;
}
