import type { DeleteTool } from "../../model/tools/tool.js";
import { callWith } from "../text.js";
import {
  type Body,
  type BodyScope,
  forEachInput,
  fromArguments,
  input,
  listOutput,
  conditionOptions,
  repositoryOf,
  tableOf,
} from "./body.js";
import { recordQuestion } from "./confirmation.js";

export function deleteBody(tool: DeleteTool, scope: BodyScope): Body {
  const [key, repository] = [fromArguments(tool.key), repositoryOf(tool, scope)];
  const verb = tool.entity.table.softDelete === undefined ? "Permanently delete" : "Delete";
  const question = () => recordQuestion(tool, scope, verb);
  if (tool.many) {
    const item = { key, ...(tool.version && { version: input(tool.version.name) }) };
    return {
      output: listOutput("deletedRecords", tool, scope),
      question,
      questionReads: true,
      call: callWith(`${repository}.deleteMany`, [forEachInput(item)], conditionOptions(tool)),
    };
  }
  return {
    output: `${scope.file.runtime("deletedFrom")}(${tableOf(tool, scope)})`,
    question,
    questionReads: true,
    call: callWith(`${repository}.delete`, [key], conditionOptions(tool, tool.version)),
  };
}
