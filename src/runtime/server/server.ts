import { type AuthInfo, McpServer } from "@modelcontextprotocol/server";
import type { Seat } from "./caller-context.js";
import { serveCompletions } from "./completions.js";
import { servePrompts } from "./prompts.js";
import { serveResources } from "./resources.js";
import { serveTools } from "./tools.js";

export interface Connecting<Store extends object> {
  /** False where the server has no way back to the client. */
  readonly canNotify?: boolean;
  /** A session outlives a token, so handlers get the claims of the request's own. */
  readonly seats?: WeakMap<AuthInfo, Seat<Store>>;
}

/** The SDK's server for one caller's connection or request. */
export function mcpServer<Store extends object>(
  seat: Seat<Store>,
  { canNotify = true, seats }: Connecting<Store> = {},
): McpServer {
  const { info, instructions, resources, prompts } = seat.service.definition;
  const mcp = new McpServer(info, { instructions });
  serveTools(mcp, ({ http }) => (http?.authInfo && seats?.get(http.authInfo)) ?? seat);
  if (resources) serveResources(mcp, seat, canNotify);
  if (prompts) servePrompts(mcp, seat);
  if (resources ?? prompts) serveCompletions(mcp, seat);
  return mcp;
}
