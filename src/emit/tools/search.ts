import type { SearchTool } from "../../model/tools/tool.js";
import { callWith, Code, literal } from "../text.js";
import { type Body, type BodyScope, guardOf, input, recordsOf, tableOf } from "./body.js";

export function searchBody(tool: SearchTool, scope: BodyScope): Body {
  const { filters, searched, sorts, columns, choices, format, returns } = tool;
  const query = {
    ...guardOf(tool),
    ...(filters.length > 0 && {
      filters: filters.map(({ path, operator, name }) => [path, operator, input(name)]),
    }),
    ...(searched.length > 0 && {
      text: new Code(literal({ words: input("query"), in: searched })),
    }),
    ...(sorts.length > 0 && { sort: input("sort") }),
    select:
      choices.length > 0
        ? new Code(`input.fields?.length ? input.fields : ${literal(columns)}`)
        : columns,
    limit: input("limit"),
    cursor: input("cursor"),
  };
  const options = { ...(format !== "table" && { format }), ...(returns && { returns }) };
  return {
    output: callWith(scope.file.runtime("pageOf"), [new Code(tableOf(tool, scope))], options),
    call: `${recordsOf(tool, scope)}.search(${literal(query, 1)})`,
  };
}
