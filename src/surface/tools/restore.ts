import type { Entity } from "../../model/model.js";
import type { EntityTool, RestoreTool } from "../../model/tools/tool.js";
import { joinList } from "../../runtime/text/wording.js";
import { recordOf } from "../../runtime/tools/record.js";
import { nounOf } from "../../runtime/values/table.js";
import {
  pluralOf,
  resultClause,
  scopeSentence,
  type Wording,
  writeAnnotations,
} from "../wording.js";
import { referringBy } from "./delete.js";

export function describeRestore(
  tool: RestoreTool,
  _siblings: readonly EntityTool[],
  entities: readonly Entity[],
): Wording {
  const { entity, returns } = tool;
  const { table } = entity;
  const taken = referringBy("cascade", table, entities).map(pluralOf);
  return {
    sentences: [
      `Brings back one deleted ${nounOf(table)}${resultClause(tool)}.`,
      taken.length > 0 && `The ${joinList(taken, "and")} that were deleted with it come back too.`,
      scopeSentence(tool),
    ],
    annotations: writeAnnotations(false, true),
    output: recordOf(table, returns, tool.format),
  };
}
