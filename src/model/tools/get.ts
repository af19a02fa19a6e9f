import { resolveLookup } from "./arguments.js";
import type { GetTool, EntityResolveContext } from "./tool.js";
import {
  type EntityKindDefinition,
  noChanges,
  noQuery,
  noUserCode,
  recordResult,
} from "./traits.js";

export const getKind: EntityKindDefinition<GetTool> = {
  options: ["by", "returns", "where", "format", "many"],
  actions: ["read"],
  worksOn: "one",
  isInCrud: () => true,
  resolve: resolveGet,
  traits: (tool) => ({
    ...noUserCode,
    ...noQuery,
    ...noChanges,
    ...recordResult(tool),
    key: tool.key,
    version: undefined,
    pathChoices: [],
  }),
};

function resolveGet(context: EntityResolveContext): GetTool | undefined {
  const key = resolveLookup(context);
  return key && { ...context.common, kind: "get", key, arguments: key };
}
