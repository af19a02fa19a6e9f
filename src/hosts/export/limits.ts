import { CannotRunError, code } from "../../diagnostics/diagnostic.js";
import { longArgumentNames, maxArgumentNameLength } from "../../lint/host-limits.js";
import type { Listing } from "../../runtime/tools/tool.js";

/** This limit is OpenAI's own. Other servers with the Chat Completions API accept more tools. */
export const maxOpenaiTools = 128;

/** Anthropic's API refuses every request that has such a tool. */
export function requireShortArguments(tools: readonly Listing[]): void {
  for (const tool of tools) {
    const [long] = longArgumentNames(tool);
    if (long !== undefined)
      throw new CannotRunError(
        `${code(tool.name)} has the argument ${code(long)}, and Anthropic's API takes names of up to ${maxArgumentNameLength} characters`,
        "`mcpgen lint` lists each such name, and says how to shorten it",
      );
  }
}
