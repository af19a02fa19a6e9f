import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { Client as OldClient } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as OldStdioTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport as OldHttpTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import {
  ElicitRequestSchema,
  ResourceUpdatedNotificationSchema,
} from "@modelcontextprotocol/sdk/types.js";
import type { ToolCaller } from "../client/calls.js";

/** 1.x opens with `initialize`; 2.x is pinned to the revision that opens with `server/discover`. */
export const sdks = ["1.x", "2.x"] as const;

export type Sdk = (typeof sdks)[number];

export type Reference =
  | { type: "ref/prompt"; name: string }
  | { type: "ref/resource"; uri: string };

/** The methods that the tests use on the clients of both SDKs. */
export interface AnyClient extends ToolCaller {
  connect(transport: object): Promise<void>;
  listTools(): Promise<{ tools: unknown[] }>;
  listResources(): Promise<{ resources: unknown[] }>;
  listResourceTemplates(): Promise<{ resourceTemplates: unknown[] }>;
  listPrompts(): Promise<{ prompts: unknown[] }>;
  readResource(params: { uri: string }): Promise<{ contents: Record<string, unknown>[] }>;
  getPrompt(params: {
    name: string;
    arguments?: Record<string, string>;
  }): Promise<{ messages: unknown[] }>;
  complete(params: {
    ref: Reference;
    argument: { name: string; value: string };
    context?: { arguments: Record<string, string> };
  }): Promise<{ completion: { values: string[] } }>;
  getInstructions(): string | undefined;
  getServerVersion(): object | undefined;
  getServerCapabilities():
    | { resources?: object | undefined; prompts?: object | undefined }
    | undefined;
  close(): Promise<void>;
}

/** A process to start, the URL of Streamable HTTP, or a transport. */
export type Route =
  | {
      readonly launch: {
        command: string;
        args: string[];
        cwd?: string;
        env?: Record<string, string>;
      };
    }
  | { readonly url: string; readonly headers?: Record<string, string> }
  | { readonly transport: object };

const identity = { name: "contract-test", version: "1.0.0" };
const capabilities = { elicitation: { form: {} } };

/** A client, together with a simulated host and user. */
export class Host {
  readonly client: AnyClient;
  /** The user's answer to confirmation questions. */
  answer: "accept" | "decline" = "accept";
  readonly questions: string[] = [];
  /** The URIs of the update notifications received. */
  readonly updates: string[] = [];
  /** Returns the function that unsubscribes. */
  readonly subscribe: (uri: string) => Promise<() => Promise<unknown>>;
  readonly #sdk: Sdk;

  constructor(sdk: Sdk) {
    this.#sdk = sdk;
    const onElicit = ({ params }: { params: { message: string } }) => {
      this.questions.push(params.message);
      return this.answer === "accept"
        ? { action: this.answer, content: {} }
        : { action: this.answer };
    };
    const onUpdated = ({ params }: { params: { uri: string } }) =>
      void this.updates.push(params.uri);
    if (sdk === "1.x") {
      const client = new OldClient(identity, { capabilities });
      client.setRequestHandler(ElicitRequestSchema, onElicit);
      client.setNotificationHandler(ResourceUpdatedNotificationSchema, onUpdated);
      this.subscribe = (uri) =>
        client.subscribeResource({ uri }).then(() => () => client.unsubscribeResource({ uri }));
      this.client = client;
    } else {
      const client = new Client(identity, {
        capabilities,
        versionNegotiation: { mode: { pin: "2026-07-28" } },
      });
      client.setRequestHandler("elicitation/create", onElicit);
      client.setNotificationHandler("notifications/resources/updated", onUpdated);
      this.subscribe = (uri) =>
        client.listen({ resourceSubscriptions: [uri] }).then((it) => () => it.close());
      this.client = client;
    }
  }

  async connect(route: Route): Promise<this> {
    const [Stdio, Http] =
      this.#sdk === "1.x"
        ? [OldStdioTransport, OldHttpTransport]
        : [StdioClientTransport, StreamableHTTPClientTransport];
    await this.client.connect(
      "launch" in route
        ? new Stdio(route.launch)
        : "url" in route
          ? new Http(new URL(route.url), { requestInit: { headers: route.headers ?? {} } })
          : route.transport,
    );
    return this;
  }
}
