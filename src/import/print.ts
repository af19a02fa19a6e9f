import { stringify } from "yaml";
import { isObject } from "../runtime/values/json.js";
import { languageVersion } from "../spec/schema.js";
import { Commented, type Draft } from "./draft.js";

const width = 100;

/** The keys whose entries are declarations, which get lines of their own however short they are. */
const sections = [
  "entities",
  "tools",
  "apis",
  "toolsets",
  "fields",
  "relations",
  "input",
  "output",
];

/**
 * Prints the spec as a person would write it: each field on one line, and a blank line between
 * declarations.
 */
export function printDraft(name: string, { spec }: Draft): string {
  return printMapping({ mcpgen: languageVersion, name, ...spec });
}

export function printMapping(mapping: object): string {
  return entriesOf(mapping)
    .map(([key, value]) => `${printEntry([], key, value)}\n`)
    .join("");
}

/** Prints an entry of the mapping that the keys of `path` lead to, without its indentation. */
export function printEntry(path: readonly string[], key: string, value: unknown): string {
  const isSection = [...path, key].reduce((is, it) => !is && sections.includes(it), false);
  return entryLines(key, value, path.length, isSection)
    .map((line) => line.slice(2 * path.length))
    .join("\n");
}

export function commentLine(text: string): string {
  return `# ${text.replace(/[\s\p{C}]+/gu, " ")}`;
}

function entriesOf(mapping: object): [string, unknown][] {
  return Object.entries(mapping).filter(([, value]) => value !== undefined);
}

function entryLines(key: string, given: unknown, depth: number, isSection: boolean): string[] {
  const indent = "  ".repeat(depth);
  const value: unknown = given instanceof Commented ? given.value : given;
  const above = [
    ...(depth === 0 && isSection ? [""] : []),
    ...(given instanceof Commented ? given.lines.map((it) => indent + commentLine(it)) : []),
  ];
  const start = `${indent}${scalar(key, true)}:`;
  const line = `${start} ${printInline(value, false)}`;
  if (!isObject(value) || (!isSection && line.length <= width && !needsLines(value)))
    return [...above, line];
  const entries = entriesOf(value);
  if (entries.length === 0) return [...above, line];
  const inner = entries.flatMap(([name, part], index) => [
    ...(depth === 0 && index > 0 && (key === "entities" || key === "tools") ? [""] : []),
    ...entryLines(name, part, depth + 1, !isSection && sections.includes(name)),
  ]);
  return [...above, start, ...inner];
}

function needsLines(mapping: object): boolean {
  return entriesOf(mapping).some(
    ([key, value]) =>
      value instanceof Commented ||
      (isObject(value) && (sections.includes(key) || needsLines(value))),
  );
}

export function printInline(value: unknown, isInFlow: boolean): string {
  if (value instanceof Commented) return printInline(value.value, isInFlow);
  if (Array.isArray(value)) return `[${value.map((item) => printInline(item, true)).join(", ")}]`;
  if (!isObject(value)) return scalar(value, isInFlow);
  const entries = entriesOf(value).map(
    ([key, part]) => `${scalar(key, true)}: ${printInline(part, true)}`,
  );
  return entries.length === 0 ? "{}" : `{ ${entries.join(", ")} }`;
}

function scalar(value: unknown, isInFlow: boolean): string {
  if (typeof value !== "string") return String(value);
  const isPlain =
    !(isInFlow && /[,[\]{}]/.test(value)) &&
    !/[\p{C}\u2028\u2029]/u.test(value) &&
    stringify(value, { lineWidth: 0 }) === `${value}\n`;
  return isPlain
    ? value
    : JSON.stringify(value).replace(/[\u007f-\u009f\u2028\u2029\ufeff]/g, unicodeEscape);
}

function unicodeEscape(character: string): string {
  return `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
}
