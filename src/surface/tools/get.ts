import { pathsWhere } from "../../model/paths.js";
import type { GetTool, EntityTool } from "../../model/tools/tool.js";
import { joinList } from "../../runtime/text/wording.js";
import { recordOf } from "../../runtime/tools/record.js";
import { isDotted } from "../../runtime/values/paths.js";
import { nounOf } from "../../runtime/values/table.js";
import {
  legend,
  notFoundHelp,
  readOnlyAnnotations,
  scopeSentence,
  preferredTool,
  type Wording,
} from "../wording.js";

export function describeGet(tool: GetTool, siblings: readonly EntityTool[]): Wording {
  const {
    entity: { table },
    returns,
    key,
  } = tool;
  const search = preferredTool(siblings, "search");
  const shown = returns ?? pathsWhere(table.fields, (_, path) => !isDotted(path));
  const keyNames = joinList(
    key.map(({ path }) => path),
    "and",
  );
  return {
    sentences: [
      `Returns ${returns ? joinList(returns, "and") : "every field"} of one ${nounOf(table)}.`,
      scopeSentence(tool),
      search && `To find its ${keyNames}, use ${search.name}.`,
      legend(tool, shown),
    ],
    annotations: readOnlyAnnotations,
    output: recordOf(table, returns),
    key: key.map(({ name }) => name),
    help: { not_found: notFoundHelp(siblings) },
  };
}
