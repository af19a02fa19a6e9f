import type { DeleteTool } from "../../model/tools/tool.js";
import { callWith } from "../text.js";
import {
  type Body,
  type BodyScope,
  fromArguments,
  conditionOptions,
  repositoryOf,
  tableOf,
} from "./body.js";
import { recordQuestion } from "./confirmation.js";

export function deleteBody(tool: DeleteTool, scope: BodyScope): Body {
  return {
    output: `${scope.file.runtime("deletedFrom")}(${tableOf(tool, scope)})`,
    question: () => recordQuestion(tool, scope, "Permanently delete"),
    call: callWith(
      `${repositoryOf(tool, scope)}.delete`,
      [fromArguments(tool.key)],
      conditionOptions(tool, tool.version),
    ),
  };
}
