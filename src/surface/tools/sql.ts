import { defaultEngine } from "../../engines/index.js";
import type { SqlTool } from "../../model/tools/tool.js";
import { joinList } from "../../runtime/text/wording.js";
import { allRows, changedRows, oneRow } from "../../runtime/tools/rows.js";
import {
  type Behaviour,
  legendOf,
  readOnlyAnnotations,
  type Wording,
  writeAnnotations,
} from "../wording.js";

export function describeSql(tool: SqlTool): Wording {
  const { output, one, format } = tool;
  const returned = output
    ? `${one ? "" : "rows of "}${joinList(Object.keys(output), "and")}`
    : "how many records changed";
  return {
    sentences: [`Returns ${returned}.`, output && legendOf(output)],
    needsDescription: true,
    annotations: tool.writes ? writeAnnotations(true, false) : readOnlyAnnotations,
    output: output ? (one ? oneRow(output) : allRows(output, format)) : changedRows(),
  };
}

export function sqlBehaviour({ statements }: SqlTool): Behaviour {
  const oneLine = (sql?: string) => sql?.trim().replace(/\s*\n\s*/g, " ");
  const usual = statements[defaultEngine.name];
  const differing = Object.entries(statements).filter(([, sql]) => sql !== usual);
  return [
    ["sql", oneLine(usual)],
    ...differing.map(([engine, sql]) => [`sql for ${engine}`, oneLine(sql)] as const),
  ];
}
