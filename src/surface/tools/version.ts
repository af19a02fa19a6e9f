import type { FieldArgument, EntityTool } from "../../model/tools/tool.js";
import { preferredTool } from "../wording.js";

/**
 * Returns the text that update and delete tools use for the version argument, which guards against
 * stale records.
 */
export function versionWording(
  version: FieldArgument | undefined,
  siblings: readonly EntityTool[],
): { notes: [string, string][]; help?: string } {
  if (!version) return { notes: [] };
  const reader = preferredTool(siblings, "get") ?? preferredTool(siblings, "search");
  return {
    notes: [[version.name, "As last read; the call fails if the record has changed since"]],
    ...(reader && { help: `${reader.name} shows what is stored now.` }),
  };
}
