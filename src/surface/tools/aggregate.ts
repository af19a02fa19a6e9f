import type { AggregateTool, EntityTool } from "../../model/tools/tool.js";
import { joinList } from "../../runtime/text/wording.js";
import { arg } from "../../runtime/tools/arg.js";
import { groupsOf } from "../../runtime/tools/page.js";
import {
  cursorNote,
  legend,
  pluralOf,
  readOnlyAnnotations,
  scopeSentence,
  preferredTool,
  type Wording,
} from "../wording.js";
import { filterNotes, filterRules } from "./filters.js";

export function describeAggregate(tool: AggregateTool, siblings: readonly EntityTool[]): Wording {
  const { entity, groups, metricPaths, paging, format } = tool;
  const search = preferredTool(siblings, "search");
  const more =
    metricPaths.length > 0
      ? `, or gives the sum, average, least or greatest ${joinList(metricPaths, "or")}`
      : "";
  return {
    sentences: [
      `Counts ${pluralOf(entity)}${more}${groups.length > 0 ? ", overall or by group" : ""}.`,
      scopeSentence(tool),
      filterRules(tool),
      search && `For the records themselves, use ${search.name}.`,
      legend(tool, metricPaths),
    ],
    notes: new Map([
      ...filterNotes(tool),
      ["metrics", arg.metrics(metricPaths).note],
      ...(paging.includes("sort")
        ? [["sort", arg.groupOrder({ values: groups }).note] as const]
        : []),
      ["cursor", cursorNote],
    ]),
    annotations: readOnlyAnnotations,
    output: groupsOf(format),
  };
}
