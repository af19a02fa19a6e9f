import type { CreateTool } from "../../model/tools/tool.js";
import { nounOf } from "../../runtime/values/table.js";
import { callWith, Code, literal, member } from "../text.js";
import {
  assignedValues,
  type Body,
  type BodyScope,
  forEachInput,
  fromArguments,
  linkOptions,
  listOutput,
  recordOutput,
  repositoryOf,
} from "./body.js";
import { questionCode, shownAssignments, shownInputs } from "./confirmation.js";

type FixedValues = (tool: CreateTool, prefix: string) => object;

/** Returns code for the record to create, with its children. `source` names the variable with its arguments. */
function recordCode(tool: CreateTool, fixedOf: FixedValues, source = "input", prefix = ""): object {
  const { inputFields, set, children } = tool;
  const own = Object.fromEntries(
    children.map(({ name, tool: child }) => {
      const [list, item] = [member(source, name), recordCode(child, fixedOf, "item", `${name}.`)];
      const parameter = child.inputFields.length > 0 ? "item" : "";
      return [
        name,
        new Code(
          item instanceof Code ? list : `${list}?.map((${parameter}) => (${literal(item)}))`,
        ),
      ];
    }),
  );
  const isRecord =
    inputFields.length > 0 &&
    set.length === 0 &&
    children.every((it) => recordCode(it.tool, fixedOf) instanceof Code) &&
    inputFields.every(({ name, path }) => name === path);
  return isRecord
    ? new Code(source)
    : { ...fromArguments(inputFields, source), ...fixedOf(tool, prefix), ...own };
}

export function createBody(tool: CreateTool, scope: BodyScope): Body {
  const repository = repositoryOf(tool, scope);
  const record = recordCode(tool, (it, prefix) => assignedValues(scope, it, it.set, prefix));
  return {
    output: tool.many ? listOutput("writtenRecords", tool, scope) : recordOutput(tool, scope),
    question: () =>
      questionCode(scope.file, `Add this ${nounOf(tool.entity.table)}?`, {
        given: recordCode(tool, (it) => ({
          ...shownAssignments(it, it.set),
          ...(it === tool && shownInputs(tool)),
        })),
      }),
    call: tool.many
      ? callWith(
          `${repository}.createMany`,
          [record instanceof Code ? new Code("items") : forEachInput(record)],
          linkOptions(tool),
        )
      : callWith(`${repository}.create`, [record], linkOptions(tool)),
  };
}
