import type { Code } from "../../diagnostics/codes.js";

/** Something that the user should know or decide, at a place in the spec as it is now. */
export interface Finding {
  readonly code: Extract<Code, "needs-decision" | "kept-edit" | "not-imported">;
  /** The keys that lead to the place. */
  readonly path: readonly string[];
  readonly message: string;
  readonly hint?: string | undefined;
}
