import type {
  Assignment,
  StandaloneTool,
  BaseEntityTool,
  DeleteTool,
  EntityTool,
  UpdateTool,
} from "../../model/tools/tool.js";
import { expressionInputsOf } from "../../model/tools/usage.js";
import { nounOf } from "../../runtime/values/table.js";
import { assignmentSourceText, visibleAssignments } from "../../surface/wording.js";
import type { SourceFile } from "../source-file.js";
import { callWith, Code } from "../text.js";
import {
  type BodyScope,
  fromArguments,
  conditionOptions,
  input,
  repositoryOf,
  tableOf,
} from "./body.js";

// Generates the question that the user is asked before a tool with `confirm` runs.

export function questionCode(file: SourceFile, action: string, details: object): string {
  return callWith(file.runtime("question"), [action, details]);
}

/** Returns the question for a standalone tool, built from its title and description. */
export function runQuestion(
  file: SourceFile,
  { name, title, description, arguments: given }: StandaloneTool,
): string {
  return questionCode(
    file,
    [`Run ${title ?? name}?`, description].filter(Boolean).join(" "),
    given.length > 0 ? { given: new Code("input") } : {},
  );
}

/** Returns a question that shows the record as it is stored. */
export function recordQuestion(
  tool: UpdateTool | DeleteTool,
  scope: BodyScope,
  verb: string,
  given?: object,
): string {
  const record = new Code(
    `await ${callWith(`${repositoryOf(tool, scope)}.get`, [fromArguments(tool.key)], conditionOptions(tool))}`,
  );
  return questionCode(scope.file, `${verb} this ${nounOf(tool.entity.table)}?`, {
    table: new Code(tableOf(tool, scope)),
    record,
    ...(given && { given }),
  });
}

/** Returns the arguments that only a tool's expressions read. */
export function shownInputs(tool: EntityTool): object {
  return Object.fromEntries(expressionInputsOf(tool).map((name) => [name, input(name)]));
}

/** Returns the values from `set` that the user may see. */
export function shownAssignments({ entity }: BaseEntityTool, set: readonly Assignment[]): object {
  return Object.fromEntries(
    visibleAssignments(entity, set).map((it) => [
      it.name,
      "value" in it ? it.value : assignmentSourceText(it),
    ]),
  );
}
