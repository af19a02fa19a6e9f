import { type Diagnostic, sortDiagnostics } from "../diagnostics/diagnostic.js";
import { lint } from "../lint/lint.js";
import type { Compiled } from "./compile.js";

/** Returns a project's diagnostics together with the findings of the design rules. */
export function withLint({ diagnostics, surfaces }: Compiled): Diagnostic[] {
  if (surfaces.size === 0) return [...diagnostics];
  return sortDiagnostics([
    // The lint rule of the same name reports these again, unless they are ignored.
    ...diagnostics.filter(({ code }) => code !== "needs-description"),
    ...[...surfaces].flatMap(([server, surface]) => lint(server, surface, diagnostics)),
  ]);
}
