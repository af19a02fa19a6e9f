import {
  CLIENT_CAPABILITIES_META_KEY,
  CLIENT_INFO_META_KEY,
  type McpServer,
  type ServerContext,
} from "@modelcontextprotocol/server";
import type { Call } from "../context.js";
import { logger } from "../log.js";
import { isObject } from "../values/json.js";
import { requireYes, Unanswered } from "./confirmation.js";
import { presentable, unknownName } from "./failures.js";
import type { Service } from "./service.js";

/** The SDK's own tool registry neither converts arguments nor says what was wrong with them. */
export function serveTools<Store extends object>(
  { server }: McpServer,
  service: Service<Store>,
): void {
  const { tools, menu } = service;
  server.registerCapabilities({ tools: {} });
  server.setRequestHandler("tools/list", () => ({ tools: menu.listings }));
  server.setRequestHandler("tools/call", async ({ params }, context) => {
    // A newer client describes itself in each request, and an older one in its handshake.
    const envelope: Record<string, unknown> = context.mcpReq.envelope ?? {};
    const caller = callerOf(envelope[CLIENT_INFO_META_KEY] ?? server.getClientVersion());
    const confirm = (question: string) =>
      requireYes(
        question,
        params.arguments ?? {},
        context,
        envelope[CLIENT_CAPABILITIES_META_KEY] ?? server.getClientCapabilities(),
      );
    let { name } = params;
    try {
      const resolved = menu.resolve(name, params.arguments ?? {});
      if (!resolved) throw new Unanswered(unknownName("tool", name, tools.keys()));
      const { tool, args } = resolved;
      name = tool.listing.name;
      const call = { caller, log: logger({ tool: name }), progress: reporter(context) };
      const result = await service.timed(
        context.mcpReq.signal,
        (signal) => service.call(tool, args, { ...call, signal }, confirm),
        tool,
      );
      return {
        content: [{ type: "text", text: JSON.stringify(result) }],
        structuredContent: result,
      };
    } catch (error) {
      if (error instanceof Unanswered) return error.reply();
      const { code, message } = presentable(error, { tool: name });
      return { content: [{ type: "text", text: `${code}: ${message}` }], isError: true };
    }
  });
}

function callerOf(client: unknown): Call["caller"] {
  return isObject(client)
    ? { client: { name: String(client["name"]), version: String(client["version"]) } }
    : {};
}

function reporter({ mcpReq }: ServerContext): Call["progress"] {
  const progressToken = mcpReq._meta?.progressToken;
  return (progress, total, message) => {
    if (progressToken === undefined) return;
    // A client that has gone cannot be told, and that is no reason to fail the call.
    mcpReq
      .notify({
        method: "notifications/progress",
        params: { progressToken, progress, total, message },
      })
      .catch(() => undefined);
  };
}
