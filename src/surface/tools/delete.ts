import type { DeleteTool, Tool } from "../../model/tools/tool.js";
import { nounOf } from "../../runtime/store/table.js";
import { deletedFrom } from "../../runtime/tools/record.js";
import { notFoundHelp, scopeOf, type Wording, writes } from "../wording.js";
import { versionWording } from "./version.js";

export function describeDelete(tool: DeleteTool, siblings: readonly Tool[]): Wording {
  const { table } = tool.entity;
  const version = versionWording(tool.version, siblings);
  return {
    sentences: [
      `Permanently removes one ${nounOf(table)}${scopeOf(tool)} and returns what it held.`,
    ],
    notes: new Map(version.notes),
    annotations: writes(true, true),
    output: deletedFrom(table),
    key: tool.key.map(({ name }) => name),
    help: { not_found: notFoundHelp(tool, siblings), conflict: version.help },
  };
}
