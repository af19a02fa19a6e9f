import type { Entity, EntityTable } from "../../model/model.js";
import type { DeleteTool, EntityTool } from "../../model/tools/tool.js";
import { joinList } from "../../runtime/text/wording.js";
import { deletedFrom } from "../../runtime/tools/record.js";
import { deleteRules } from "../../runtime/values/field.js";
import { nounOf } from "../../runtime/values/table.js";
import {
  notFoundHelp,
  pluralOf,
  scopeSentence,
  type Wording,
  writeAnnotations,
} from "../wording.js";
import { versionWording } from "./version.js";

export function describeDelete(
  tool: DeleteTool,
  siblings: readonly EntityTool[],
  entities: readonly Entity[],
): Wording {
  const { table } = tool.entity;
  const version = versionWording(tool.version, siblings);
  return {
    sentences: [
      `Permanently removes one ${nounOf(table)} and returns what it held.`,
      scopeSentence(tool),
      ...consequences(table, entities),
    ],
    notes: new Map(version.notes),
    annotations: writeAnnotations(true, true),
    output: deletedFrom(table),
    key: tool.key.map(({ name }) => name),
    help: { not_found: notFoundHelp(siblings), conflict: version.help },
  };
}

/** Describes what happens to the records that refer to the deleted one. */
function consequences(table: EntityTable, entities: readonly Entity[]): string[] {
  const phrases = {
    restrict: "Fails while it has",
    cascade: "Also removes its",
    clear: "Unlinks its",
  };
  return deleteRules.flatMap((rule) => {
    const referring = entities.filter((it) =>
      Object.values(it.table.fields).some(
        ({ ref }) => ref?.table() === table && ref.onDelete === rule,
      ),
    );
    return referring.length > 0
      ? [`${phrases[rule]} ${joinList(referring.map(pluralOf), "and")}.`]
      : [];
  });
}
