import { shellWord } from "../emit/text.js";
import type { ProjectOptions } from "./options.js";

/** The command that brings the same files up to date. */
export function generateCommand({ specs = [], out }: Omit<ProjectOptions, "format">): string {
  return ["npx", "mcpgen", "generate", ...specs, ...(out === undefined ? [] : ["--out", out])]
    .map(shellWord)
    .join(" ");
}
