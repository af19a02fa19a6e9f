import { uniqueGroups } from "../../runtime/values/table.js";
import { ifHidden, type Objection, resolvePath } from "../paths.js";
import { keyArguments } from "./arguments.js";
import type { GetTool, Resolving } from "./tool.js";

export function resolveGet({ common, spec: { by }, problems }: Resolving): GetTool | undefined {
  const { entity, place } = common;
  const ifShared: Objection = (_, path) =>
    uniqueGroups(entity.table).some((group) => group.join() === path)
      ? undefined
      : "is not `unique`, so it could match several records";
  if (
    by !== undefined &&
    !resolvePath(entity.table.fields, by, place.at("by"), problems, ifHidden, ifShared)
  )
    return undefined;
  const key = keyArguments(entity, by === undefined ? undefined : [by]);
  return { ...common, kind: "get", key, arguments: key };
}
