import type { CreateTool } from "../../model/tools/tool.js";
import { nounOf } from "../../runtime/values/table.js";
import { callWith, Code } from "../text.js";
import {
  assigned,
  type Body,
  type BodyScope,
  fromArguments,
  linkedOf,
  recordOutput,
  recordsOf,
} from "./body.js";
import { asking, shownAssignments } from "./questions.js";

export function createBody(tool: CreateTool, scope: BodyScope): Body {
  const { given, set, entity } = tool;
  const isRecord =
    given.length > 0 && set.length === 0 && given.every(({ name, path }) => name === path);
  const recordWith = (fixed: object) =>
    isRecord ? new Code("input") : { ...fromArguments(given), ...fixed };
  return {
    output: recordOutput(tool, scope),
    question: () =>
      asking(scope.file, `Add this ${nounOf(entity.table)}?`, {
        given: recordWith(shownAssignments(tool, set)),
      }),
    call: callWith(
      `${recordsOf(tool, scope)}.create`,
      [recordWith(assigned(scope, tool, set))],
      linkedOf(tool),
    ),
  };
}
