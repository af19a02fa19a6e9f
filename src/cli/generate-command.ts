import { shellWord } from "../emit/text.js";
import type { ProjectOptions } from "./options.js";

/** Returns the command that regenerates the same files. */
export function generateCommand({ specs = [], out }: Omit<ProjectOptions, "format">): string {
  return ["npx", "mcpgen", "generate", ...specs, ...(out === undefined ? [] : ["--out", out])]
    .map(shellWord)
    .join(" ");
}
