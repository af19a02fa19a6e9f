import type { Problems } from "../../spec/problems.js";
import type { ToolSpec } from "../../spec/tool-schema.js";
import { resolveValueFields } from "../fields.js";
import type { Base, CustomTool } from "./tool.js";

export function resolveCustom(
  base: Base,
  { input = {}, output = {}, writes = false }: ToolSpec,
  problems: Problems,
): CustomTool {
  const given = resolveValueFields(input, base.place.at("input"), problems);
  return {
    ...base,
    kind: "custom",
    arguments: Object.entries(given).map(([name, field]) => ({ name, field })),
    output:
      Object.keys(output).length > 0
        ? resolveValueFields(output, base.place.at("output"), problems)
        : undefined,
    writes,
  };
}
