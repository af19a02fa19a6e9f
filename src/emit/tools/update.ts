import type { UpdateTool } from "../../model/tools/tool.js";
import { Code } from "../text.js";
import {
  assigned,
  type Body,
  type BodyScope,
  callWith,
  fromArguments,
  guardOf,
  input,
  recordOutput,
} from "./body.js";

export function updateBody(tool: UpdateTool, scope: BodyScope): Body {
  const { key, given, set, clearable } = tool;
  const { file, records } = scope;
  const changes = { ...fromArguments(given), ...assigned(file, tool, set) };
  const clear = clearable.length > 0 && { clear: input("clear") };
  const mayBeEmpty = set.length === 0 && given.every(({ field }) => field.optional);
  const names = [...given.map(({ name }) => name), ...Object.keys(clear)];
  return {
    output: recordOutput(tool, scope),
    guards: mayBeEmpty
      ? [callWith(file.runtime("tools/changes", "requireChange"), [new Code("input"), names])]
      : [],
    call: callWith(`${records}.update`, [fromArguments(key), changes], {
      ...clear,
      ...guardOf(tool, tool.version),
    }),
  };
}
