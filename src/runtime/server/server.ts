import { McpServer } from "@modelcontextprotocol/server";
import { serveCompletions, servePrompts, serveResources } from "./resources.js";
import type { Service } from "./service.js";
import { serveTools } from "./tools.js";

/** The SDK's server for one connection or one request. `canNotify` is false where it has no way back. */
export function mcpServer<Store extends object>(
  service: Service<Store>,
  canNotify = true,
): McpServer {
  const { info, instructions, resources, prompts } = service.definition;
  const mcp = new McpServer(info, { instructions });
  serveTools(mcp, service);
  if (resources) serveResources(mcp, service, resources, canNotify);
  if (prompts) servePrompts(mcp, service, prompts);
  if (resources ?? prompts) serveCompletions(mcp, service);
  return mcp;
}
