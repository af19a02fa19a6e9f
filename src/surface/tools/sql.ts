import { defaultEngine } from "../../engines/index.js";
import type { ReportTool, SqlTool } from "../../model/tools/tool.js";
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
  const annotations = tool.writes ? writeAnnotations(true, false) : readOnlyAnnotations;
  return { ...rowsWording(tool), annotations };
}

export function rowsWording({
  output,
  one,
  format,
}: SqlTool | ReportTool): Omit<Wording, "annotations"> {
  const returned = output
    ? `${one ? "" : "rows of "}${joinList(Object.keys(output), "and")}`
    : "how many records changed";
  return {
    sentences: [`Returns ${returned}.`, output && legendOf(output)],
    needsDescription: true,
    output: output ? (one ? oneRow(output) : allRows(output, format)) : changedRows(),
  };
}

export function oneLine(sql: string | undefined): string | undefined {
  return sql?.trim().replace(/\s*\n\s*/g, " ");
}

export function sqlBehaviour({ statements }: SqlTool): Behaviour {
  const usual = statements[defaultEngine.name];
  const differing = Object.entries(statements).filter(([, sql]) => sql !== usual);
  return [
    ["sql", oneLine(usual)],
    ...differing.map(([engine, sql]) => [`sql for ${engine}`, oneLine(sql)] as const),
  ];
}
