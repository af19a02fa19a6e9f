import type { DeleteTool, EntityTool } from "../../model/tools/tool.js";
import { nounOf } from "../../runtime/store/table.js";
import { deletedFrom } from "../../runtime/tools/record.js";
import { notFoundHelp, scopeOf, type Wording, writes } from "../wording.js";
import { versionWording } from "./version.js";

export function describeDelete(tool: DeleteTool, siblings: readonly EntityTool[]): Wording {
  const { table } = tool.entity;
  const version = versionWording(tool.version, siblings);
  return {
    sentences: [
      `Permanently removes one ${nounOf(table)} and returns what it held.`,
      scopeOf(tool),
    ],
    notes: new Map(version.notes),
    annotations: writes(true, true),
    output: deletedFrom(table),
    key: tool.key.map(({ name }) => name),
    help: { not_found: notFoundHelp(siblings), conflict: version.help },
  };
}
