import type { GetTool } from "../../model/tools/tool.js";
import { callWith } from "../text.js";
import {
  type Body,
  type BodyScope,
  fromArguments,
  conditionOptions,
  linkOptions,
  recordOutput,
  repositoryOf,
} from "./body.js";

export function getBody(tool: GetTool, scope: BodyScope): Body {
  return {
    output: recordOutput(tool, scope),
    call: callWith(`${repositoryOf(tool, scope)}.get`, [fromArguments(tool.key)], {
      ...conditionOptions(tool),
      ...linkOptions(tool),
    }),
  };
}
