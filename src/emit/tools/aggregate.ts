import { defaultPageSize } from "../../model/tools/aggregate.js";
import type { AggregateTool } from "../../model/tools/tool.js";
import { callWith, Code, multilineArray, literal } from "../text.js";
import { type Body, type BodyScope, conditionOptions, input, repositoryOf } from "./body.js";

export function aggregateBody(tool: AggregateTool, scope: BodyScope): Body {
  const { filters, groups, metricPaths, distinctPaths, paging, format } = tool;
  const { file } = scope;
  const hasMetrics = metricPaths.length + distinctPaths.length > 0;
  const constant = (name: string, value: string) => {
    file.addConstant({ name, value });
    return new Code(name);
  };
  const helper = (name: string, ...given: unknown[]) =>
    callWith(`${file.runtime("arg")}.${name}`, given);
  const choices = {
    ...(groups.length > 0 && {
      group_by: constant("groupChoices", helper("groups", multilineArray(groups))),
    }),
    ...(hasMetrics && {
      metrics: constant(
        "metricChoices",
        helper("metrics", metricPaths, ...(distinctPaths.length > 0 ? [distinctPaths] : [])),
      ),
    }),
  };
  const query = {
    ...conditionOptions(tool),
    ...(filters.length > 0 && {
      filters: multilineArray(
        filters.map(({ path, operator, name }) => [path, operator, input(name)]),
      ),
    }),
    ...(groups.length > 0 && { groupBy: input("group_by") }),
    ...(hasMetrics && { metrics: input("metrics") }),
    ...(groups.length > 0 && !paging.includes("limit") && { limit: defaultPageSize }),
    ...Object.fromEntries(paging.map((name) => [name, input(name)])),
  };
  return {
    arguments: {
      ...choices,
      ...(paging.includes("sort") && {
        sort: new Code(helper("groupOrder", ...Object.values(choices))),
      }),
    },
    output: callWith(file.runtime("groupsOf"), format === "table" ? [] : [format]),
    call: `${repositoryOf(tool, scope)}.aggregate(${literal(query, 1)})`,
  };
}
