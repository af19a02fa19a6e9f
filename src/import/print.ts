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
  const lines = entriesOf({ mcpgen: languageVersion, name, ...spec }).flatMap(([key, value]) =>
    entryLines(key, value, 0, sections.includes(key)),
  );
  return `${lines.join("\n")}\n`;
}

function entriesOf(mapping: object): [string, unknown][] {
  return Object.entries(mapping).filter(([, value]) => value !== undefined);
}

function entryLines(key: string, given: unknown, depth: number, isSection: boolean): string[] {
  const indent = "  ".repeat(depth);
  const value: unknown = given instanceof Commented ? given.value : given;
  const above = [
    ...(depth === 0 && isSection ? [""] : []),
    ...(given instanceof Commented
      ? given.lines.map((it) => `${indent}# ${it.replace(/[\s\p{C}]+/gu, " ")}`)
      : []),
  ];
  const start = `${indent}${scalar(key, true)}:`;
  const line = `${start} ${inline(value, false)}`;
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

function inline(value: unknown, isInFlow: boolean): string {
  if (value instanceof Commented) return inline(value.value, isInFlow);
  if (Array.isArray(value)) return `[${value.map((item) => inline(item, true)).join(", ")}]`;
  if (!isObject(value)) return scalar(value, isInFlow);
  const entries = entriesOf(value).map(
    ([key, part]) => `${scalar(key, true)}: ${inline(part, true)}`,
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
