import type { UpsertTool } from "../../model/tools/tool.js";
import { nounOf } from "../../runtime/values/table.js";
import { callWith, Code } from "../text.js";
import {
  assignedValues,
  type Body,
  type BodyScope,
  forEachInput,
  fromArguments,
  input,
  linkOptions,
  listOutput,
  repositoryOf,
  tableOf,
} from "./body.js";
import { questionCode, shownAssignments, shownInputs } from "./confirmation.js";

export function upsertBody(tool: UpsertTool, scope: BodyScope): Body {
  const { inputFields, set, clearable, entity, many } = tool;
  const [key, repository] = [fromArguments(tool.key), repositoryOf(tool, scope)];
  const changes = { ...fromArguments(inputFields), ...assignedValues(scope, tool, set) };
  const clear = clearable.length > 0 && { clear: input("clear") };
  const stored = () => {
    const read = `await ${scope.file.runtime("ifPresent")}(${callWith(`${repository}.get`, [key])})`;
    const absent = tool.key.flatMap((it) =>
      it.field.optional ? [`${input(it.name).text} === undefined`] : [],
    );
    return new Code(absent.length > 0 ? `${absent.join(" || ")} ? undefined : ${read}` : read);
  };
  return {
    output: listOutput(many ? "upsertedRecords" : "upsertedRecord", tool, scope),
    questionReads: true,
    question: () =>
      questionCode(scope.file, `Add or change this ${nounOf(entity.table)}?`, {
        table: new Code(tableOf(tool, scope)),
        record: stored(),
        given: {
          ...key,
          ...fromArguments(inputFields),
          ...shownAssignments(tool, set),
          ...shownInputs(tool),
          ...clear,
        },
      }),
    call: many
      ? callWith(
          `${repository}.upsertMany`,
          [forEachInput({ key, changes, ...clear })],
          linkOptions(tool),
        )
      : callWith(`${repository}.upsert`, [key, changes], { ...clear, ...linkOptions(tool) }),
  };
}
