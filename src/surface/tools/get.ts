import { readableFields } from "../../model/paths.js";
import type { GetTool, EntityTool } from "../../model/tools/tool.js";
import { joinList } from "../../runtime/text/wording.js";
import { recordOf } from "../../runtime/tools/record.js";
import { nounOf } from "../../runtime/values/table.js";
import {
  legend,
  notFoundHelp,
  readOnlyAnnotations,
  scopeSentence,
  preferredTool,
  returnsText,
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
      `Returns ${returns ? returnsText(tool.entity, returns) : "every field"} of one ${nounOf(table)}.`,
      scopeSentence(tool),
      search && `To find its ${keyNames}, use ${search.name}.`,
      legend(tool, shown),
    ],
    annotations: readOnlyAnnotations,
    output: recordOf(table, returns, tool.format),
    key: key.map(({ name }) => name),
    help: { not_found: notFoundHelp(siblings) },
  };
}
