import {
  type CallToolResult,
  CLIENT_CAPABILITIES_META_KEY,
  CLIENT_INFO_META_KEY,
  type McpServer,
  type ServerContext,
} from "@modelcontextprotocol/server";
import type { Call } from "../context.js";
import { ToolError } from "../errors.js";
import type { Change } from "../store/database.js";
import type { Tool } from "../tools/tool.js";
import { isObject, type Values } from "../values/json.js";
import { requireYes, Unanswered } from "./confirmation.js";
import { unknownName } from "./failures.js";
import { codeOf, Incoming } from "./request.js";
import type { Seat } from "./seat.js";

/** The SDK's own tool registry neither converts arguments nor says what was wrong with them. */
export function serveTools<Store extends object>(
  { server }: McpServer,
  seatOf: (context: ServerContext) => Seat<Store>,
): void {
  server.registerCapabilities({ tools: {} });
  server.setRequestHandler("tools/list", (_, context) => ({
    tools: seatOf(context).offering.listings,
  }));
  server.setRequestHandler(
    "tools/call",
    async ({ params: { name, arguments: given = {} } }, context) => {
      const seat = seatOf(context);
      // A newer client describes itself in each request, and an older one in its handshake.
      const envelope: Record<string, unknown> = context.mcpReq.envelope ?? {};
      const client = envelope[CLIENT_INFO_META_KEY] ?? server.getClientVersion();
      const confirm = (question: string) =>
        requireYes(
          question,
          given,
          context,
          envelope[CLIENT_CAPABILITIES_META_KEY] ?? server.getClientCapabilities(),
        );
      try {
        const resolved = seat.offering.resolve(name, given);
        if (!resolved) throw unknownName("tool", name, seat.offering.tools.keys());
        return resultOf(await callTool(seat, resolved, context, client, confirm));
      } catch (error) {
        if (error instanceof Unanswered) return error.reply();
        if (!(error instanceof ToolError)) throw error;
        return {
          content: [{ type: "text", text: `${error.code}: ${error.message}` }],
          isError: true,
        };
      }
    },
  );
}

function resultOf(result: Values): CallToolResult {
  return { content: [{ type: "text", text: JSON.stringify(result) }], structuredContent: result };
}

async function callTool<Store extends object>(
  seat: Seat<Store>,
  { tool, args }: { tool: Tool<Store>; args: Record<string, unknown> },
  context: ServerContext,
  client: unknown,
  confirm: (question: string) => void,
): Promise<Values> {
  const incoming = new Incoming(seat, context, tool);
  const caller = {
    ...seat.identity,
    ...(isObject(client) && {
      client: { name: String(client["name"]), version: String(client["version"]) },
    }),
  };
  const { definition, options, backend } = seat.service;
  const audit = (outcome: string | undefined, changes: readonly Change[] = []) => {
    if (
      !definition.audit ||
      outcome === undefined ||
      options.audit === false ||
      tool.listing.annotations.readOnlyHint
    )
      return;
    const key = Object.fromEntries(tool.key.map((name) => [name, args[name]]));
    definition.audit.write({
      request: incoming.id,
      caller,
      tool: tool.listing.name,
      key,
      args: outcome === "ok" || tool.isUpstream ? args : undefined,
      outcome,
      changes,
      tables: backend.tables ?? [],
    });
  };
  try {
    const { result, changes } = await incoming.run((signal) =>
      seat.call(
        tool,
        args,
        { caller, log: incoming.log, progress: reporter(context), signal },
        confirm,
      ),
    );
    audit("ok", changes);
    return result;
  } catch (error) {
    audit(codeOf(error));
    throw error;
  }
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
