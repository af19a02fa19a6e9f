import type { AggregateTool } from "../../model/tools/tool.js";
import { callWith, Code, multilineArray, literal } from "../text.js";
import { type Body, type BodyScope, conditionOptions, input, repositoryOf } from "./body.js";

/** The tool takes no `limit`. */
const pageSize = 100;

export function aggregateBody(tool: AggregateTool, scope: BodyScope): Body {
  const { filters, groups, metricPaths, format } = tool;
  const query = {
    ...conditionOptions(tool),
    ...(filters.length > 0 && {
      filters: multilineArray(
        filters.map(({ path, operator, name }) => [path, operator, input(name)]),
      ),
    }),
    ...(groups.length > 0 && {
      groupBy: input("group_by"),
      limit: pageSize,
      cursor: input("cursor"),
    }),
    ...(metricPaths.length > 0 && { metrics: input("metrics") }),
  };
  return {
    ...(metricPaths.length > 0 && {
      arguments: {
        metrics: new Code(`${scope.file.runtime("arg")}.metrics(${literal(metricPaths)})`),
      },
    }),
    output: callWith(scope.file.runtime("groupsOf"), format === "table" ? [] : [format]),
    call: `${repositoryOf(tool, scope)}.aggregate(${literal(query, 1)})`,
  };
}
