import { readableFields } from "../../model/paths.js";
import type { EntityTool, SearchTool } from "../../model/tools/tool.js";
import { pageOf } from "../../runtime/tools/page.js";
import { abbreviated, queryNote } from "../../runtime/tools/query-note.js";
import {
  columnNames,
  cursorNote,
  legend,
  pluralOf,
  readOnlyAnnotations,
  scopeSentence,
  preferredTool,
  type Wording,
} from "../wording.js";
import { filterNotes, filterRules } from "./filters.js";

export function describeSearch(tool: SearchTool, siblings: readonly EntityTool[]): Wording {
  const { entity, columns, returns, format } = tool;
  const get = preferredTool(siblings, "get");
  const leavesOut = Object.entries(readableFields(entity.table)).some(
    ([name, { hidden }]) => !hidden && !columns.includes(name),
  );
  return {
    sentences: [
      `Lists ${pluralOf(entity)}: ${abbreviated(columnNames(entity.table, columns)).join(", ")}.`,
      scopeSentence(tool),
      filterRules(tool),
      leavesOut && get && !get.returns && `For all fields of one, use ${get.name}.`,
      legend(tool, columns),
    ],
    notes: new Map([
      ...filterNotes(tool),
      ["query", queryNote(tool.searchPaths)],
      ["sort", "- for descending"],
      ["fields", "To return instead of the usual ones"],
      ["cursor", cursorNote],
    ]),
    annotations: readOnlyAnnotations,
    output: pageOf(entity.table, { format, ...(returns && { returns }) }),
  };
}
