import type { SearchTool } from "../../model/tools/tool.js";
import { callWith, Code, multilineArray, literal } from "../text.js";
import {
  type Body,
  type BodyScope,
  conditionOptions,
  input,
  repositoryOf,
  tableOf,
} from "./body.js";

export function searchBody(tool: SearchTool, scope: BodyScope): Body {
  const { filters, searchPaths, sorts, columns, selectablePaths, format, returns } = tool;
  const { file } = scope;
  const constant = (name: string, paths: readonly string[]) =>
    file.addConstant({ name, value: `${multilineArray(paths).text} as const` });
  constant("defaultColumns", columns);
  if (searchPaths.length > 0) constant("searchedPaths", searchPaths);
  const query = {
    ...conditionOptions(tool),
    ...(filters.length > 0 && {
      filters: multilineArray(
        filters.map(({ path, operator, name }) => [path, operator, input(name)]),
      ),
    }),
    ...(searchPaths.length > 0 && {
      text: new Code(literal({ words: input("query"), in: new Code("searchedPaths") })),
    }),
    ...(sorts.length > 0 && { sort: input("sort") }),
    select: new Code(
      `${selectablePaths.length > 0 ? "input.fields?.length ? input.fields : " : ""}defaultColumns`,
    ),
    limit: input("limit"),
    cursor: input("cursor"),
  };
  const options = { ...(format !== "table" && { format }), ...(returns && { returns }) };
  return {
    ...(searchPaths.length > 0 && {
      arguments: { query: new Code(`${file.runtime("arg")}.query(searchedPaths)`) },
    }),
    output: callWith(file.runtime("pageOf"), [new Code(tableOf(tool, scope))], options),
    call: `${repositoryOf(tool, scope)}.search(${literal(query, 1)})`,
  };
}
