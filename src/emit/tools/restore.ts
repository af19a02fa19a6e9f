import type { RestoreTool } from "../../model/tools/tool.js";
import { nounOf } from "../../runtime/values/table.js";
import { callWith } from "../text.js";
import {
  type Body,
  type BodyScope,
  conditionOptions,
  fromArguments,
  linkOptions,
  recordOutput,
  repositoryOf,
} from "./body.js";
import { questionCode } from "./confirmation.js";

export function restoreBody(tool: RestoreTool, scope: BodyScope): Body {
  const key = fromArguments(tool.key);
  return {
    output: recordOutput(tool, scope),
    question: () =>
      questionCode(scope.file, `Bring back this ${nounOf(tool.entity.table)}?`, { given: key }),
    call: callWith(`${repositoryOf(tool, scope)}.restore`, [key], {
      ...conditionOptions(tool),
      ...linkOptions(tool),
    }),
  };
}
