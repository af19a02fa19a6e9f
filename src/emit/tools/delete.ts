import type { DeleteTool } from "../../model/tools/tool.js";
import { type Body, type BodyScope, callWith, fromArguments, guardOf } from "./body.js";

export function deleteBody(tool: DeleteTool, { file, table, records }: BodyScope): Body {
  return {
    output: `${file.runtime("tools/record", "deletedFrom")}(${table})`,
    call: callWith(`${records}.delete`, [fromArguments(tool.key)], guardOf(tool, tool.version)),
  };
}
