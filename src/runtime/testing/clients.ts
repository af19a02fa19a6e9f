import { PassThrough } from "node:stream";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { Client as OldClient } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as OldStdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import type { McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { LineTransport } from "../server/lines.js";

/** 1.x opens with `initialize`; 2.x is pinned to the revision that opens with `server/discover`. */
export const sdks = ["1.x", "2.x"] as const;

export type Sdk = (typeof sdks)[number];

/** What the tests use of both SDKs' clients. */
export interface AnyClient {
  listTools(): Promise<{ tools: unknown[] }>;
  callTool(params: {
    name: string;
    arguments?: Record<string, unknown>;
  }): Promise<Record<string, unknown>>;
  getInstructions(): string | undefined;
  getServerVersion(): object | undefined;
  close(): Promise<void>;
}

const identity = { name: "contract-test", version: "1.0.0" };

function newClient(): Client {
  return new Client(identity, { versionNegotiation: { mode: { pin: "2026-07-28" } } });
}

/** Talks to a server in this process, through the same JSON lines as over stdio. */
export async function connectInProcess(
  sdk: Sdk,
  createServer: () => McpServer,
): Promise<AnyClient> {
  const [up, down] = [new PassThrough(), new PassThrough()];
  serveStdio(createServer, { transport: new LineTransport(up, down) });
  const client = sdk === "1.x" ? new OldClient(identity) : newClient();
  const connecting: { connect(transport: object): Promise<void> } = client;
  await connecting.connect(new LineTransport(down, up));
  return client;
}

export interface Launch {
  readonly command: string;
  readonly args: string[];
  readonly cwd?: string;
  readonly env?: Record<string, string>;
}

/** Starts a server as a host does. */
export async function connectOverStdio(sdk: Sdk, launch: Launch): Promise<AnyClient> {
  if (sdk === "1.x") {
    const client = new OldClient(identity);
    await client.connect(new OldStdioClientTransport(launch));
    return client;
  }
  const client = newClient();
  await client.connect(new StdioClientTransport(launch));
  return client;
}
