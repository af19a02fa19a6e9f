import type { ReportTool } from "../../model/tools/tool.js";
import { type Behaviour, readOnlyAnnotations, type Wording } from "../wording.js";
import { oneLine, rowsWording } from "./sql.js";

export function describeReport(tool: ReportTool): Wording {
  return { ...rowsWording(tool), annotations: readOnlyAnnotations };
}

export function reportBehaviour({ text, timeZone }: ReportTool): Behaviour {
  return [
    ["report", oneLine(text)],
    ["time zone", timeZone],
  ];
}
