import { defaultPageSize } from "../../model/tools/aggregate.js";
import type { AggregateTool } from "../../model/tools/tool.js";
import { callWith, Code, multilineArray, literal, Spread } from "../text.js";
import {
  type Body,
  type BodyScope,
  conditionOptions,
  filterOptions,
  input,
  repositoryOf,
} from "./body.js";

export function aggregateBody(tool: AggregateTool, scope: BodyScope): Body {
  const { groups, metricPaths, distinctPaths, paging, format } = tool;
  const { file } = scope;
  const hasMetrics = metricPaths.length + distinctPaths.length > 0;
  const helper = (name: string, ...given: unknown[]) =>
    callWith(`${file.runtime("arg")}.${name}`, given);
  const counted = distinctPaths.length > 0 ? [distinctPaths] : [];
  const grouping = {
    groups: multilineArray(groups),
    ...(hasMetrics && { metrics: metricPaths }),
    ...(distinctPaths.length > 0 && { distinct: distinctPaths }),
  };
  const choices: Pick<Body, "arguments" | "spreadArguments"> = paging.includes("sort")
    ? {
        arguments: { group_by: new Spread(helper("grouping", new Code(literal(grouping, 1)))) },
        spreadArguments: ["metrics", "sort"],
      }
    : {
        arguments: {
          ...(groups.length > 0 && { group_by: new Code(helper("groups", grouping.groups)) }),
          ...(hasMetrics && { metrics: new Code(helper("metrics", metricPaths, ...counted)) }),
        },
      };
  const query = {
    ...conditionOptions(tool),
    ...filterOptions(tool),
    ...(groups.length > 0 && { groupBy: input("group_by") }),
    ...(hasMetrics && { metrics: input("metrics") }),
    ...(groups.length > 0 && !paging.includes("limit") && { limit: defaultPageSize }),
    ...Object.fromEntries(paging.map((name) => [name, input(name)])),
  };
  return {
    ...choices,
    output: callWith(file.runtime("groupsOf"), format === "table" ? [] : [format]),
    call: `${repositoryOf(tool, scope)}.aggregate(${literal(query, 1)})`,
  };
}
