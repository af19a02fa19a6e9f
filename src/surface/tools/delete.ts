import type { Entity, EntityTable } from "../../model/model.js";
import type { DeleteTool, EntityTool } from "../../model/tools/tool.js";
import { joinList } from "../../runtime/text/wording.js";
import { deletedFrom } from "../../runtime/tools/record.js";
import { deletedRecords } from "../../runtime/tools/records.js";
import { deleteRules, type OnDelete } from "../../runtime/values/field.js";
import {
  allOrNothing,
  preferredTool,
  subjectOf,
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
  const { many, format } = tool;
  const restore = preferredTool(siblings, "restore");
  const version = versionWording(tool.version, siblings);
  return {
    sentences: [
      `Deletes ${subjectOf(tool)}${table.softDelete === undefined ? " permanently" : ""}.`,
      restore && `${restore.name} brings one back.`,
      allOrNothing(tool),
      scopeSentence(tool),
      ...consequences(table, entities),
    ],
    notes: new Map(version.notes),
    annotations: writeAnnotations(true, true),
    output: many ? deletedRecords(table, { format }) : deletedFrom(table),
    key: tool.key.map(({ name }) => name),
    help: { not_found: notFoundHelp(siblings), conflict: version.help },
  };
}

export function referringBy(rule: OnDelete, table: EntityTable, all: readonly Entity[]): Entity[] {
  return all.filter((it) =>
    Object.values(it.table.fields).some(
      ({ ref }) => ref?.table() === table && ref.onDelete === rule,
    ),
  );
}

/** Describes what happens to the records that refer to the deleted one. */
function consequences(table: EntityTable, entities: readonly Entity[]): string[] {
  const phrases = {
    restrict: "Fails while it has",
    cascade: "Also deletes its",
    clear: table.softDelete === undefined ? "Unlinks its" : "Permanently unlinks its",
  };
  return deleteRules.flatMap((rule) => {
    const referring = referringBy(rule, table, entities);
    return referring.length > 0
      ? [`${phrases[rule]} ${joinList(referring.map(pluralOf), "and")}.`]
      : [];
  });
}
