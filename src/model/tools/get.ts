import { uniqueGroups } from "../../runtime/values/table.js";
import { rejectHidden, type FieldCheck, resolvePath } from "../paths.js";
import { keyArguments } from "./arguments.js";
import type { GetTool, EntityResolveContext } from "./tool.js";
import {
  type EntityKindDefinition,
  noChanges,
  noQuery,
  noUserCode,
  recordResult,
} from "./traits.js";

export const getKind: EntityKindDefinition<GetTool> = {
  options: ["by", "returns", "where", "format"],
  action: "read",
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

function resolveGet({ common, spec: { by }, problems }: EntityResolveContext): GetTool | undefined {
  const { entity, place } = common;
  const rejectNonUnique: FieldCheck = (_, path) =>
    uniqueGroups(entity.table).some((group) => group.join() === path)
      ? undefined
      : "is not `unique`, so it could match several records";
  if (
    by !== undefined &&
    !resolvePath(entity.table, by, place.at("by"), problems, rejectHidden, rejectNonUnique)
  )
    return undefined;
  const key = keyArguments(entity, by === undefined ? undefined : [by]);
  return { ...common, kind: "get", key, arguments: key };
}
