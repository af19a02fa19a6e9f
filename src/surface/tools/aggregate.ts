import type { AggregateTool, EntityTool } from "../../model/tools/tool.js";
import { joinList } from "../../runtime/text/wording.js";
import { arg } from "../../runtime/tools/arg.js";
import { groupsOf } from "../../runtime/tools/page.js";
import { legend, pluralOf, reads, scopeOf, sibling, type Wording } from "../wording.js";
import { filterNotes, filterRules } from "./filters.js";

export function describeAggregate(tool: AggregateTool, siblings: readonly EntityTool[]): Wording {
  const { entity, groups, measured, format } = tool;
  const search = sibling(siblings, "search");
  const more =
    measured.length > 0
      ? `, or gives the sum, average, least or greatest ${joinList(measured, "or")}`
      : "";
  return {
    sentences: [
      `Counts ${pluralOf(entity)}${more}${groups.length > 0 ? ", overall or by group" : ""}.`,
      scopeOf(tool),
      filterRules(tool),
      search && `For the records themselves, use ${search.name}.`,
      legend(tool, measured),
    ],
    notes: new Map([
      ...filterNotes(tool),
      ["metrics", arg.metrics(measured).note],
      ["cursor", "next_cursor of the previous page"],
    ]),
    annotations: reads,
    output: groupsOf(format),
  };
}
