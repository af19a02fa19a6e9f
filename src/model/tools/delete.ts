import { View } from "../../runtime/tools/view.js";
import { keyArguments, versionArgument } from "./arguments.js";
import type { DeleteTool, EntityResolveContext } from "./tool.js";
import { type EntityKindDefinition, noQuery, noUserCode, recordResult } from "./traits.js";

export const deleteKind: EntityKindDefinition<DeleteTool> = {
  options: ["where", "format", "many", "idempotent"],
  actions: ["delete"],
  worksOn: "one",
  isInCrud: () => true,
  resolve: resolveDelete,
  traits: (tool) => ({
    ...noUserCode,
    ...noQuery,
    ...recordResult(tool),
    wrapper: tool.many === undefined ? "deleted" : undefined,
    itemFields: () => new View(tool.entity.table, Object.keys(tool.entity.table.fields)).fields,
    key: tool.key,
    version: tool.version,
    writes: true,
    inputFields: [],
    set: [],
    clearedFields: [],
    children: [],
    pathChoices: [],
  }),
};

function resolveDelete({ common }: EntityResolveContext): DeleteTool {
  const key = keyArguments(common.entity);
  const version = versionArgument(common.entity);
  return { ...common, kind: "delete", key, version, arguments: version ? [...key, version] : key };
}
