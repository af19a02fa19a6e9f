import type { GetTool } from "../../model/tools/tool.js";
import { callWith } from "../text.js";
import {
  type Body,
  type BodyScope,
  fromArguments,
  guardOf,
  linkedOf,
  recordOutput,
  recordsOf,
} from "./body.js";

export function getBody(tool: GetTool, scope: BodyScope): Body {
  return {
    output: recordOutput(tool, scope),
    call: callWith(`${recordsOf(tool, scope)}.get`, [fromArguments(tool.key)], {
      ...guardOf(tool),
      ...linkedOf(tool),
    }),
  };
}
