import type { Code } from "../diagnostics/codes.js";
import type { Diagnostic } from "../diagnostics/diagnostic.js";
import { falseSpaceAdvice } from "../runtime/data/pasted-text.js";

const aboutForm: readonly Code[] = [
  "unknown-key",
  "unknown-name",
  "unknown-type",
  "invalid-name",
  "invalid-value",
];

/** Returns an error in a spec's text, with its cause if that is a space from a web page or a chat. */
export function withPasteFault(diagnostic: Diagnostic): Diagnostic {
  const { code, location } = diagnostic;
  if (!location?.excerpt || !aboutForm.includes(code)) return diagnostic;
  const { text, start, end } = location.excerpt;
  const hint = falseSpaceAdvice(text.slice(start, end));
  return hint === undefined ? diagnostic : { ...diagnostic, hint };
}
