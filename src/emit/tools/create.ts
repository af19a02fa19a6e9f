import type { CreateTool } from "../../model/tools/tool.js";
import { nounOf } from "../../runtime/values/table.js";
import { callWith, Code } from "../text.js";
import {
  assignedValues,
  type Body,
  type BodyScope,
  fromArguments,
  linkOptions,
  recordOutput,
  repositoryOf,
} from "./body.js";
import { questionCode, shownAssignments } from "./confirmation.js";

export function createBody(tool: CreateTool, scope: BodyScope): Body {
  const { inputFields, set, entity } = tool;
  const isRecord =
    inputFields.length > 0 &&
    set.length === 0 &&
    inputFields.every(({ name, path }) => name === path);
  const recordWith = (fixed: object) =>
    isRecord ? new Code("input") : { ...fromArguments(inputFields), ...fixed };
  return {
    output: recordOutput(tool, scope),
    question: () =>
      questionCode(scope.file, `Add this ${nounOf(entity.table)}?`, {
        given: recordWith(shownAssignments(tool, set)),
      }),
    call: callWith(
      `${repositoryOf(tool, scope)}.create`,
      [recordWith(assignedValues(scope, tool, set))],
      linkOptions(tool),
    ),
  };
}
