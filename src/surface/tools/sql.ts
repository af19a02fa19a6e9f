import type { SqlTool } from "../../model/tools/tool.js";
import { series } from "../../runtime/text/wording.js";
import { allRows, changedRows, oneRow } from "../../runtime/tools/rows.js";
import { legendOf, reads, type Wording, writes } from "../wording.js";

export function describeSql(tool: SqlTool): Wording {
  const { output, one, format } = tool;
  const returned = output
    ? `${one ? "" : "rows of "}${series(Object.keys(output), "and")}`
    : "how many records changed";
  return {
    sentences: [`Returns ${returned}.`, output && legendOf(output)],
    annotations: tool.writes ? writes(true, false) : reads,
    output: output ? (one ? oneRow(output) : allRows(output, format)) : changedRows(),
  };
}
