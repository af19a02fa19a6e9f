import type { GetTool } from "../../model/tools/tool.js";
import { callWith, Code } from "../text.js";
import {
  type Body,
  type BodyScope,
  forEachInput,
  fromArguments,
  listOutput,
  tableOf,
  conditionOptions,
  linkOptions,
  recordOutput,
  repositoryOf,
} from "./body.js";

export function getBody(tool: GetTool, scope: BodyScope): Body {
  const options = { ...conditionOptions(tool), ...linkOptions(tool) };
  if (tool.many) {
    const read = callWith(`${repositoryOf(tool, scope)}.getMany`, [new Code("keys")], options);
    const given = [
      new Code(tableOf(tool, scope)),
      forEachInput(fromArguments(tool.key)),
      new Code(`(keys) => ${read}`),
    ];
    return {
      output: listOutput("foundRecords", tool, scope),
      call: callWith(scope.file.runtime("findEach"), given, tool.where),
    };
  }
  return {
    output: recordOutput(tool, scope),
    call: callWith(`${repositoryOf(tool, scope)}.get`, [fromArguments(tool.key)], options),
  };
}
