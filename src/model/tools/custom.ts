import { resolveOutput } from "../value-fields.js";
import { resolveInputs, splitInputs } from "./inputs.js";
import { type CustomTool, type ResolveContext } from "./tool.js";
import { computedResult, noPaths, noUserCode, type StandaloneKindDefinition } from "./traits.js";

export const customKind: StandaloneKindDefinition<CustomTool> = {
  options: ["input", "output", "writes", "idempotent"],
  usage: "custom: true",
  resolve: resolveCustom,
  forReader: (tool) => tool,
  traits: ({ output, writes }) => ({
    ...noPaths,
    ...noUserCode,
    ...computedResult(() => output ?? { result: { type: "json" } }),
    hasHandler: true,
    writes,
  }),
};

function resolveCustom({ base, spec, problems }: ResolveContext): CustomTool {
  return {
    ...base,
    kind: "custom",
    ...splitInputs(resolveInputs(spec, base.place, problems)),
    output: resolveOutput(spec, base.place, problems),
    writes: spec.writes ?? false,
  };
}
