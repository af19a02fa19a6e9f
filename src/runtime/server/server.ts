import { randomBytes } from "node:crypto";
import {
  type CallToolResult,
  McpServer,
  ProtocolError,
  ProtocolErrorCode,
} from "@modelcontextprotocol/server";
import { ToolError } from "../errors.js";
import { logError } from "../log.js";
import { nearest } from "../text/nearest.js";
import { quote } from "../text/wording.js";
import type { Tool } from "../tools/tool.js";

export interface ServerDefinition<Store> {
  readonly info: {
    readonly name: string;
    readonly version: string;
    readonly title?: string;
    readonly description?: string;
  };
  readonly instructions: string;
  /** The most characters in one result. */
  readonly resultChars: number;
  readonly tools: readonly Tool<Store>[];
}

/** An MCP server for one connection. It is cheap to make, and many may share a store. */
export function mcpServer<Store>(store: Store, definition: ServerDefinition<Store>): McpServer {
  const { info, instructions, resultChars, tools } = definition;
  const mcp = new McpServer(info, { instructions });
  const { server } = mcp;
  // The SDK's own tool registry neither converts arguments nor says what was wrong with them.
  server.registerCapabilities({ tools: {} });
  server.setRequestHandler("tools/list", () => ({ tools: tools.map(({ listing }) => listing) }));
  server.setRequestHandler("tools/call", async ({ params }) => {
    const tool = tools.find(({ listing }) => listing.name === params.name);
    if (!tool)
      throw unknownTool(
        params.name,
        tools.map(({ listing }) => listing.name),
      );
    try {
      const result = await tool.call(params.arguments ?? {}, { store }, resultChars);
      return {
        content: [{ type: "text", text: JSON.stringify(result) }],
        structuredContent: result,
      };
    } catch (error) {
      return failure(params.name, error);
    }
  });
  return mcp;
}

function unknownTool(name: string, known: string[]): ProtocolError {
  const [guess] = nearest(name, known);
  const advice = guess === undefined ? "" : ` Did you mean ${guess}?`;
  return new ProtocolError(
    ProtocolErrorCode.InvalidParams,
    `There is no tool ${quote(name)}.${advice}`,
  );
}

function failure(tool: string, error: unknown): CallToolResult {
  const { code, message } = error instanceof ToolError ? error : logged(tool, error);
  return { content: [{ type: "text", text: `${code}: ${message}` }], isError: true };
}

/** The cause may hold SQL, paths or secrets, so the caller gets only a way to find it. */
function logged(tool: string, error: unknown): ToolError {
  const reference = randomBytes(4).toString("hex");
  logError("A call failed", error, { tool, reference });
  return new ToolError(
    "internal",
    `The server failed. Its log has the cause under reference ${reference}.`,
  );
}
