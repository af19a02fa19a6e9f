import { keyArguments, versionArgument } from "./arguments.js";
import type { DeleteTool, Resolving } from "./tool.js";

export function resolveDelete({ common }: Resolving): DeleteTool {
  const key = keyArguments(common.entity);
  const version = versionArgument(common.entity);
  return { ...common, kind: "delete", key, version, arguments: version ? [...key, version] : key };
}
