import {
  CLIENT_CAPABILITIES_META_KEY,
  CLIENT_INFO_META_KEY,
  type McpServer,
  type ServerContext,
} from "@modelcontextprotocol/server";
import { callTool, errorResult } from "./call.js";
import type { CallerContext } from "./caller-context.js";
import { requireConfirmation, ConfirmationPending } from "./confirmation.js";
import { unknownName } from "./protocol-errors.js";
import { requestInfoOf } from "./request.js";

/**
 * The SDK's own tool registry is not used: it neither converts arguments nor explains their errors.
 */
export function serveTools<Store extends object>(
  { server }: McpServer,
  callerContextOf: (context: ServerContext) => CallerContext<Store>,
): void {
  server.registerCapabilities({ tools: {} });
  server.setRequestHandler("tools/list", (_, context) => ({
    tools: callerContextOf(context).catalog.listings,
  }));
  server.setRequestHandler(
    "tools/call",
    async ({ params: { name, arguments: given = {} } }, context) => {
      const callerContext = callerContextOf(context);
      // A newer client describes itself in each request, and an older one in its handshake.
      const envelope: Record<string, unknown> = context.mcpReq.envelope ?? {};
      const client = envelope[CLIENT_INFO_META_KEY] ?? server.getClientVersion();
      const confirm = (question: string) =>
        requireConfirmation(
          question,
          given,
          context,
          envelope[CLIENT_CAPABILITIES_META_KEY] ?? server.getClientCapabilities(),
        );
      try {
        const resolved = callerContext.catalog.resolve(name, given);
        if (!resolved) throw unknownName("tool", name, callerContext.catalog.tools.keys());
        return await callTool(callerContext, resolved, requestInfoOf(context), client, confirm);
      } catch (error) {
        return error instanceof ConfirmationPending ? error.reply() : errorResult(error);
      }
    },
  );
}
