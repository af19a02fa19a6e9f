import type { UpdateTool } from "../../model/tools/tool.js";
import { callWith, Code, multilineArray, literal, stringLiteral } from "../text.js";
import {
  assignedValues,
  type Body,
  type BodyScope,
  forEachInput,
  fromArguments,
  listOutput,
  conditionOptions,
  input,
  linkOptions,
  recordOutput,
  repositoryOf,
} from "./body.js";
import { recordQuestion, shownAssignments, shownInputs } from "./confirmation.js";

export function updateBody(tool: UpdateTool, scope: BodyScope): Body {
  const { key, inputFields, set, clearedFields, clearable, entity } = tool;
  const { file } = scope;
  const clearOption = (fixed: readonly string[]) => {
    if (clearable.length === 0) return fixed.length > 0 && { clear: new Code(literal(fixed)) };
    return {
      clear:
        fixed.length > 0
          ? new Code(`[${fixed.map(stringLiteral).join(", ")}, ...(input.clear ?? [])]`)
          : input("clear"),
    };
  };
  const mayBeEmpty =
    set.length + clearedFields.length === 0 && inputFields.every(({ field }) => field.optional);
  const names = [
    ...inputFields.map(({ name }) => name),
    ...(clearable.length > 0 ? ["clear"] : []),
  ];
  // The error is the same for all roles, so it names only the arguments that every role has.
  const variants = [...scope.context.server.views.values()].flatMap(({ tools }) =>
    tools.filter(({ name }) => name === tool.name),
  );
  const common = names.filter((name) =>
    variants.every((it) => it.arguments.some((argument) => argument.name === name)),
  );
  const shown = {
    ...fromArguments(inputFields),
    ...shownAssignments(tool, set),
    ...shownInputs(tool),
    ...clearOption(clearedFields.filter((name) => !entity.table.fields[name]?.hidden)),
  };
  const changes = { ...fromArguments(inputFields), ...assignedValues(scope, tool, set) };
  const { many, version } = tool;
  const item = {
    key: fromArguments(key),
    changes,
    ...clearOption(clearedFields),
    ...(version && { version: input(version.name) }),
  };
  return {
    output: many ? listOutput("writtenRecords", tool, scope) : recordOutput(tool, scope),
    question: () => recordQuestion(tool, scope, "Change", shown),
    questionReads: true,
    guards: mayBeEmpty
      ? [
          callWith(file.runtime(many ? "requireChanges" : "requireChange"), [
            new Code(many ? "items" : "input"),
            multilineArray(names),
            ...(common.length < names.length ? [{ suggest: multilineArray(common) }] : []),
          ]),
        ]
      : [],
    call: many
      ? callWith(`${repositoryOf(tool, scope)}.updateMany`, [forEachInput(item)], {
          ...conditionOptions(tool),
          ...linkOptions(tool),
        })
      : callWith(`${repositoryOf(tool, scope)}.update`, [fromArguments(key), changes], {
          ...clearOption(clearedFields),
          ...conditionOptions(tool, tool.version),
          ...linkOptions(tool),
        }),
  };
}
