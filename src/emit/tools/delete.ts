import type { DeleteTool } from "../../model/tools/tool.js";
import { callWith } from "../text.js";
import { type Body, type BodyScope, fromArguments, guardOf, recordsOf, tableOf } from "./body.js";
import { askingAbout } from "./questions.js";

export function deleteBody(tool: DeleteTool, scope: BodyScope): Body {
  return {
    output: `${scope.file.runtime("deletedFrom")}(${tableOf(tool, scope)})`,
    question: () => askingAbout(tool, scope, "Permanently delete"),
    call: callWith(
      `${recordsOf(tool, scope)}.delete`,
      [fromArguments(tool.key)],
      guardOf(tool, tool.version),
    ),
  };
}
