import { CannotRunError, type Diagnostic, hasErrors, isError } from "../diagnostics/diagnostic.js";
import { asAnnotation, asJson, asText } from "../diagnostics/print.js";
import { messageOf } from "../runtime/common/errors.js";
import { formatCount } from "../runtime/text/wording.js";
import type { Format } from "./options.js";

export interface Report {
  readonly diagnostics: readonly Diagnostic[];
  /** The last line of the text output. */
  readonly summary?: string | undefined;
  /** Extra properties for the JSON output. */
  readonly details?: object;
  /** Whether warnings also cause a failure. */
  readonly isStrict?: boolean;
}

/** Prints a report, and returns the exit status that goes with it. */
export function print(format: Format, { diagnostics, summary, details, isStrict }: Report): number {
  const base = process.cwd();
  const failed = isStrict ? diagnostics.length > 0 : hasErrors(diagnostics);
  if (format === "json") {
    console.log(
      JSON.stringify(
        { ok: !failed, diagnostics: diagnostics.map((it) => asJson(it, base)), ...details },
        undefined,
        2,
      ),
    );
    return Number(failed);
  }
  const color = process.stderr.isTTY && process.stderr.hasColors();
  for (const diagnostic of format === "github" ? locatedFirst(diagnostics) : diagnostics) {
    if (format === "github")
      console.log(asAnnotation(diagnostic, process.env["GITHUB_WORKSPACE"] ?? base));
    else console.error(`${asText(diagnostic, { base, color })}\n`);
  }
  if (summary !== undefined) (failed ? console.error : console.log)(summary);
  return Number(failed);
}

/**
 * GitHub shows only ten annotations per severity, and stale generated files alone can exceed that.
 */
function locatedFirst(diagnostics: readonly Diagnostic[]): Diagnostic[] {
  const rank = ({ location }: Diagnostic) => (location?.excerpt ? 0 : 1);
  return [...diagnostics].sort((a, b) => rank(a) - rank(b));
}

export function errorCount(diagnostics: readonly Diagnostic[]): string {
  return formatCount(diagnostics.filter(isError).length, "error");
}

export function findingCount(diagnostics: readonly Diagnostic[], isStrict: boolean): string {
  const { length } = diagnostics.filter((it) => !isError(it));
  const warnings = formatCount(length, "warning");
  if (!hasErrors(diagnostics)) return `${warnings}${isStrict ? ", which --strict refuses" : ""}.`;
  return `${errorCount(diagnostics)}${length > 0 ? ` and ${warnings}` : ""}.`;
}

/** Prints why a command could not run. Only a bug in mcpgen gets a stack trace. */
export function printFailure(format: Format, error: unknown): number {
  const isFromSystem = error instanceof Error && "syscall" in error;
  const isExpected = error instanceof CannotRunError || isFromSystem;
  const hint =
    error instanceof CannotRunError
      ? error.hint
      : isExpected
        ? undefined
        : "this is a bug in mcpgen; please report it";
  print(format, { diagnostics: [{ code: "cannot-run", message: messageOf(error), hint }] });
  if (!isExpected) console.error(error);
  return 2;
}

export function printErrors(diagnostics: readonly Diagnostic[], format: Format = "text"): number {
  return print(format, { diagnostics, summary: `${errorCount(diagnostics)}.` });
}
