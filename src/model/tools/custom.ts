import { resolveOutput, resolveValueFields } from "../value-fields.js";
import { argumentsOf, type CustomTool, type Declaring } from "./tool.js";

export function resolveCustom({ base, spec, problems }: Declaring): CustomTool {
  return {
    ...base,
    kind: "custom",
    arguments: argumentsOf(resolveValueFields(spec.input ?? {}, base.place.at("input"), problems)),
    output: resolveOutput(spec, base.place, problems),
    writes: spec.writes ?? false,
  };
}
