import type { CreateTool } from "../../model/tools/tool.js";
import { Code } from "../text.js";
import {
  assigned,
  type Body,
  type BodyScope,
  callWith,
  fromArguments,
  recordOutput,
} from "./body.js";

export function createBody(tool: CreateTool, scope: BodyScope): Body {
  const { given, set } = tool;
  const isRecord =
    given.length > 0 && set.length === 0 && given.every(({ name, path }) => name === path);
  const record = isRecord
    ? new Code("input")
    : { ...fromArguments(given), ...assigned(scope.file, tool, set) };
  return { output: recordOutput(tool, scope), call: callWith(`${scope.records}.create`, [record]) };
}
