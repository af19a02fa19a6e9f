import { resolveOutput, resolveValueFields } from "../value-fields.js";
import { argumentsOf, type CustomTool, type ResolveContext } from "./tool.js";
import { computedResult, noPaths, type StandaloneKindDefinition } from "./traits.js";

export const customKind: StandaloneKindDefinition<CustomTool> = {
  options: ["input", "output", "writes"],
  usage: "custom: true",
  resolve: resolveCustom,
  traits: ({ output, writes }) => ({
    ...noPaths,
    ...computedResult(() => output ?? { result: { type: "json" } }),
    api: undefined,
    rawSql: undefined,
    hasHandler: true,
    writes,
  }),
};

function resolveCustom({ base, spec, problems }: ResolveContext): CustomTool {
  return {
    ...base,
    kind: "custom",
    arguments: argumentsOf(resolveValueFields(spec.input ?? {}, base.place.at("input"), problems)),
    output: resolveOutput(spec, base.place, problems),
    writes: spec.writes ?? false,
  };
}
