import { readableFields } from "../../model/paths.js";
import type { GetTool, EntityTool } from "../../model/tools/tool.js";
import { joinList } from "../../runtime/text/wording.js";
import { recordOf } from "../../runtime/tools/record.js";
import { foundRecords } from "../../runtime/tools/records.js";
import {
  legend,
  notFoundHelp,
  readOnlyAnnotations,
  scopeSentence,
  preferredTool,
  returnsText,
  subjectOf,
  type Wording,
} from "../wording.js";

export function describeGet(tool: GetTool, siblings: readonly EntityTool[]): Wording {
  const {
    entity: { table },
    returns,
    key,
  } = tool;
  const search = preferredTool(siblings, "search");
  const shown = returns ?? Object.keys(readableFields(table));
  const keyNames = joinList(
    key.map(({ path }) => path),
    "and",
  );
  return {
    sentences: [
      `Returns ${returns ? `${returnsText(tool.entity, returns)} of ` : ""}${subjectOf(tool)}.`,
      scopeSentence(tool),
      search && `To find ${tool.many ? "their" : "its"} ${keyNames}, use ${search.name}.`,
      legend(tool, shown),
    ],
    annotations: readOnlyAnnotations,
    output: tool.many
      ? foundRecords(table, { format: tool.format, ...(returns && { returns }) })
      : recordOf(table, returns, tool.format),
    key: key.map(({ name }) => name),
    help: { not_found: notFoundHelp(siblings) },
  };
}
