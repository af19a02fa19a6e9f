import type { CallerContext } from "../server/caller-context.js";
import { isObject } from "../values/json.js";

/**
 * If a message calls a tool that one more role would allow, returns the tool and the role that
 * allows the least besides.
 */
export function missingRole<Store extends object>(
  { service, identity, catalog }: CallerContext<Store>,
  message: unknown,
): { tool: string; role: string } | undefined {
  const params = isObject(message) && message["method"] === "tools/call" && message["params"];
  if (!isObject(params)) return undefined;
  const { name, arguments: args } = params;
  const tool = catalog.forbiddenName(String(name), isObject(args) ? args : {});
  if (tool === undefined) return undefined;
  const [least] = (service.definition.access?.roles ?? [])
    .map((role) => {
      const roles = [...(identity.roles ?? []), role];
      return { role, tools: service.callerContextFor({ ...identity, roles }).catalog.tools };
    })
    .filter(({ tools }) => tools.has(tool))
    .sort((a, b) => a.tools.size - b.tools.size);
  return least && { tool, role: least.role };
}
