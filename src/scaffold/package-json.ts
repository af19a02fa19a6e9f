import { applyEdits, modify } from "jsonc-parser";
import { CannotRunError } from "../diagnostics/diagnostic.js";
import { isObject } from "../runtime/values/json.js";

/** A value to put into a package.json, or `undefined` to take the entry out. */
export type Entry = readonly [section: string, name: string, value: unknown];

export function parsePackage(text: string): Record<string, unknown> {
  try {
    const value: unknown = JSON.parse(text.trim());
    if (isObject(value)) return value;
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
  }
  throw new CannotRunError("package.json is not a valid JSON object", "fix it, and try again");
}

/** Returns the entries that the package.json does not have yet. */
export function absentEntries(text: string, entries: readonly Entry[]): Entry[] {
  const manifest = parsePackage(text);
  return entries.filter(
    ([section, name]) => !(isObject(manifest[section]) && name in manifest[section]),
  );
}

/**
 * Returns the package.json text with these entries set. Everything else is unchanged, including the
 * indentation.
 */
export function withEntries(text: string, entries: readonly Entry[]): string {
  const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
  const formattingOptions = { insertSpaces: !indent.includes("\t"), tabSize: indent.length };
  return entries.reduce(
    (edited, [section, name, value]) =>
      applyEdits(edited, modify(edited, [section, name], value, { formattingOptions })),
    text,
  );
}
