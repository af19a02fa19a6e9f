import type { SearchTool } from "../../model/tools/tool.js";
import { Code, literal } from "../text.js";
import { type Body, type BodyScope, callWith, guardOf, input } from "./body.js";

export function searchBody(tool: SearchTool, { file, table, records }: BodyScope): Body {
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
    select: choices.length > 0 ? new Code(`input.fields ?? ${literal(columns)}`) : columns,
    limit: input("limit"),
    cursor: input("cursor"),
  };
  const options = { ...(format !== "table" && { format }), ...(returns && { returns }) };
  return {
    output: callWith(file.runtime("tools/page", "pageOf"), [new Code(table)], options),
    call: `${records}.search(${literal(query, 1)})`,
  };
}
