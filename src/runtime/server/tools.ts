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
  const { tools } = service;
  server.registerCapabilities({ tools: {} });
  server.setRequestHandler("tools/list", () => ({
    tools: [...tools.values()].map(({ listing }) => listing),
  }));
  server.setRequestHandler(
    "tools/call",
    async ({ params: { name, arguments: args = {} } }, context) => {
      const tool = tools.get(name);
      if (!tool) throw unknownName("tool", name, tools.keys());
      // A newer client describes itself in each request, and an older one in its handshake.
      const envelope: Record<string, unknown> = context.mcpReq.envelope ?? {};
      const client = envelope[CLIENT_INFO_META_KEY] ?? server.getClientVersion();
      const confirm = (question: string) =>
        requireYes(
          question,
          args,
          context,
          envelope[CLIENT_CAPABILITIES_META_KEY] ?? server.getClientCapabilities(),
        );
      try {
        const result = await service.timed(context.mcpReq.signal, (signal) =>
          service.call(
            tool,
            args,
            {
              caller: callerOf(client),
              log: logger({ tool: name }),
              signal,
              progress: reporter(context),
            },
            confirm,
          ),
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
    },
  );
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
