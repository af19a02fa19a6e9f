import { code } from "../../diagnostics/diagnostic.js";
import { keyArguments } from "./arguments.js";
import type { EntityResolveContext, RestoreTool } from "./tool.js";
import {
  type EntityKindDefinition,
  noChanges,
  noQuery,
  noUserCode,
  recordResult,
} from "./traits.js";

export const restoreKind: EntityKindDefinition<RestoreTool> = {
  options: ["where", "returns", "format", "idempotent"],
  actions: ["delete"],
  worksOn: "one",
  isInCrud: () => false,
  resolve: resolveRestore,
  traits: (tool) => ({
    ...noUserCode,
    ...noQuery,
    ...noChanges,
    ...recordResult(tool),
    key: tool.key,
    version: undefined,
    writes: true,
    pathChoices: [],
  }),
};

function resolveRestore({ common, problems }: EntityResolveContext): RestoreTool | undefined {
  const { entity, place } = common;
  if (!entity.place.has("softDelete"))
    return problems.report(
      "invalid-tool",
      place.at("restore"),
      `a deleted ${code(entity.name)} is gone for good, so it cannot be restored`,
      "give the entity `softDelete: deleted_at`, and that field as `datetime?`",
    );
  const key = keyArguments(entity);
  return { ...common, kind: "restore", key, arguments: key };
}
