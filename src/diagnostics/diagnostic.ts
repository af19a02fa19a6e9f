import { nearest } from "../runtime/text/nearest.js";
import { joinList, shorten } from "../runtime/text/wording.js";
import type { Span } from "../runtime/values/data-node.js";
import { type Code, severityOf } from "./codes.js";

export interface Location {
  /** An absolute path. */
  readonly file: string;
  /** Absent where the finding is about the whole file. */
  readonly excerpt?: Span & { readonly text: string };
}

export interface Diagnostic {
  readonly code: Code;
  readonly location?: Location;
  readonly message: string;
  readonly hint?: string | undefined;
  /** The location of the other declaration in a conflict. */
  readonly related?: Location;
  /** A unified diff from the file to what it should be. */
  readonly diff?: string;
  /** The dotted name by which `lint.ignore` refers to this finding. */
  readonly at?: string;
  /** Marks an error that does not stop the current command, which shows it as a warning. */
  readonly isTolerated?: boolean;
}

export function isError({ code, isTolerated }: Diagnostic): boolean {
  return severityOf(code) === "error" && !isTolerated;
}

export function hasErrors(diagnostics: readonly Diagnostic[]): boolean {
  return diagnostics.some(isError);
}

/**
 * Sorts diagnostics by position within each file, and drops the duplicates that several tools can
 * cause.
 */
export function sortDiagnostics(diagnostics: readonly Diagnostic[]): Diagnostic[] {
  const byFile = new Map<string | undefined, Map<string, Diagnostic>>();
  for (const it of diagnostics) {
    const inFile = byFile.get(it.location?.file) ?? new Map<string, Diagnostic>();
    byFile.set(it.location?.file, inFile.set(`${startOf(it)} ${it.message}`, it));
  }
  return [...byFile.values()].flatMap((inFile) =>
    [...inFile.values()].sort((a, b) => startOf(a) - startOf(b)),
  );
}

function startOf({ location }: Diagnostic): number {
  return location?.excerpt?.start ?? -1;
}

/** Formats a name or a key as inline code for a message. */
export function code(text: string): string {
  return `\`${shorten(text)}\``;
}

const maxListed = 16;

/** Returns a hint for a name that is not among the known ones. */
export function suggest(name: string, known: readonly string[]): string | undefined {
  const [guess] = nearest(name, known);
  if (guess !== undefined) return `did you mean ${code(guess)}?`;
  if (known.length === 0) return undefined;
  const listed = known.slice(0, maxListed).map(code);
  return `expected ${joinList(known.length > maxListed ? [...listed, "another"] : listed, "or")}`;
}

/** Thrown if a command cannot run at all. The process exits with status 2. */
export class CannotRunError extends Error {
  readonly hint: string | undefined;

  constructor(message: string, hint?: string) {
    super(message);
    this.hint = hint;
  }
}
