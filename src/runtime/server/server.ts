import { type AuthInfo, McpServer } from "@modelcontextprotocol/server";
import type { CallerContext } from "./caller-context.js";
import { serveCompletions } from "./completions.js";
import { servePrompts } from "./prompts.js";
import { serveResources } from "./resources.js";
import { serveTools } from "./tools.js";

export interface McpServerOptions<Store extends object> {
  /** This is false if the server has no channel back to the client. */
  readonly canNotify?: boolean;
  /** A session outlives a token, so handlers get the claims of each request's own token. */
  readonly callerContexts?: WeakMap<AuthInfo, CallerContext<Store>>;
}

/** Creates the SDK's server for one caller's connection or request. */
export function mcpServer<Store extends object>(
  callerContext: CallerContext<Store>,
  { canNotify = true, callerContexts }: McpServerOptions<Store> = {},
): McpServer {
  const { info, instructions, resources, prompts } = callerContext.service.definition;
  const mcp = new McpServer(info, { instructions });
  serveTools(
    mcp,
    ({ http }) => (http?.authInfo && callerContexts?.get(http.authInfo)) ?? callerContext,
  );
  if (resources) serveResources(mcp, callerContext, canNotify);
  if (prompts) servePrompts(mcp, callerContext);
  if (resources ?? prompts) serveCompletions(mcp, callerContext);
  return mcp;
}
