import type { Code } from "../diagnostics/codes.js";
import type { Diagnostic } from "../diagnostics/diagnostic.js";
import { falseSpaceAdvice } from "../runtime/data/pasted-text.js";

const spellingCodes: readonly Code[] = [
  "unknown-key",
  "unknown-name",
  "unknown-type",
  "invalid-name",
  "invalid-value",
];

/** Replaces the hint if the marked text has a look-alike space, as text pasted from a web page may. */
export function withWhitespaceHint(diagnostic: Diagnostic): Diagnostic {
  const { code, location } = diagnostic;
  if (!location?.excerpt || !spellingCodes.includes(code)) return diagnostic;
  const { text, start, end } = location.excerpt;
  const hint = falseSpaceAdvice(text.slice(start, end));
  return hint === undefined ? diagnostic : { ...diagnostic, hint };
}
