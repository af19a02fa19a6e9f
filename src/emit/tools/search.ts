import type { SearchTool } from "../../model/tools/tool.js";
import { groupByRelation } from "../../runtime/values/path-parser.js";
import type { SourceFile } from "../source-file.js";
import { callWith, Code, multilineArray, literal } from "../text.js";
import {
  type Body,
  type BodyScope,
  conditionOptions,
  filterOptions,
  input,
  repositoryOf,
  tableOf,
} from "./body.js";

export function searchBody(tool: SearchTool, scope: BodyScope): Body {
  const { searchPaths, sorts, columns, format, returns } = tool;
  const { file } = scope;
  const constant = (name: string, paths: readonly string[]) =>
    file.addConstant({ name, value: `${multilineArray(paths).text} as const` });
  constant("defaultColumns", columns);
  if (searchPaths.length > 0) constant("searchedPaths", searchPaths);
  const query = {
    ...conditionOptions(tool),
    ...filterOptions(tool),
    ...(searchPaths.length > 0 && {
      text: new Code(literal({ words: input("query"), in: new Code("searchedPaths") })),
    }),
    ...(sorts.length > 0 && { sort: input("sort") }),
    select: new Code(selectionCode(tool, file)),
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

function selectionCode({ entity, columns, selectablePaths }: SearchTool, file: SourceFile): string {
  if (selectablePaths.length === 0) return "defaultColumns";
  const relations = groupByRelation(entity.table, columns).map(({ toMany }) => toMany.path);
  if (relations.length === 0) return "input.fields?.length ? input.fields : defaultColumns";
  const given = [input("fields"), new Code("defaultColumns"), relations];
  return callWith(`${file.runtime("arg")}.chosenPaths`, given);
}
