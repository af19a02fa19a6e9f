import type { McpServer, ServerContext } from "@modelcontextprotocol/server";
import { ToolError } from "../errors.js";
import { resourceListings } from "../resources/catalog.js";
import type { Prompt } from "../resources/prompt.js";
import { unlessAborted } from "../signals.js";
import { textOf } from "../values/json.js";
import { asProtocolError, unknownName } from "./failures.js";
import { askedIn, Incoming } from "./request.js";
import type { Seat } from "./seat.js";

/** The protocol's own limit. */
const mostCompletions = 100;

export const mostSubscriptions = 1000;

async function answer<T, Store extends object>(
  seat: Seat<Store>,
  context: ServerContext,
  work: () => Promise<T>,
  uri?: string,
): Promise<T> {
  try {
    return await new Incoming(seat, askedIn(context)).run((signal) =>
      unlessAborted(signal, work()),
    );
  } catch (error) {
    throw asProtocolError(error, uri);
  }
}

/** The SDK's own registry refuses raw spaces, and hands variables over still encoded. */
export function serveResources<Store extends object>(
  { server }: McpServer,
  seat: Seat<Store>,
  canNotify: boolean,
): void {
  const listings = () =>
    resourceListings(seat.offering.resources.map(({ declaration }) => declaration));
  server.registerCapabilities({ resources: { subscribe: true } });
  server.setRequestHandler("resources/list", () => ({ resources: listings().resources }));
  server.setRequestHandler("resources/templates/list", () => ({
    resourceTemplates: listings().resourceTemplates,
  }));
  server.setRequestHandler("resources/read", ({ params: { uri } }, context) =>
    answer(seat, context, async () => ({ contents: [await seat.read(uri)] }), uri),
  );

  const subscribed = new Map<string, () => void>();
  const tell = (uri: string) => void server.sendResourceUpdated({ uri }).catch(() => undefined);
  const subscribe = async (uri: string) => {
    if (!canNotify)
      throw new ToolError(
        "invalid_input",
        "A subscription needs a session; start one with initialize.",
      );
    if (subscribed.has(uri)) return {};
    if (subscribed.size >= mostSubscriptions)
      throw new ToolError(
        "invalid_input",
        `A connection has at most ${mostSubscriptions} subscriptions.`,
      );
    subscribed.set(uri, seat.subscribe(uri, tell));
    return {};
  };
  server.setRequestHandler("resources/subscribe", ({ params: { uri } }, context) =>
    answer(seat, context, () => subscribe(uri), uri),
  );
  server.setRequestHandler("resources/unsubscribe", ({ params: { uri } }) => {
    subscribed.get(uri)?.();
    subscribed.delete(uri);
    return {};
  });
  server.onclose = () => subscribed.forEach((stop) => stop());
}

function promptCalled<Store>(prompts: readonly Prompt<Store>[], name: string): Prompt<Store> {
  const prompt = prompts.find(({ listing }) => listing.name === name);
  if (!prompt)
    throw unknownName(
      "prompt",
      name,
      prompts.map(({ listing }) => listing.name),
    );
  return prompt;
}

export function servePrompts<Store extends object>({ server }: McpServer, seat: Seat<Store>): void {
  const { prompts } = seat.offering;
  server.registerCapabilities({ prompts: {} });
  server.setRequestHandler("prompts/list", () => ({
    prompts: prompts.map(({ listing }) => listing),
  }));
  server.setRequestHandler("prompts/get", ({ params }, context) =>
    answer(seat, context, async () => {
      const {
        listing: { description },
        messages,
      } = promptCalled(prompts, params.name);
      const filled = messages(params.arguments ?? {}).map(async ({ role, ...message }) => ({
        role,
        content:
          "text" in message
            ? { type: "text" as const, text: message.text }
            : { type: "resource" as const, resource: await seat.read(message.resource) },
      }));
      return {
        ...(description !== undefined && { description }),
        messages: await Promise.all(filled),
      };
    }),
  );
}

export function serveCompletions<Store extends object>(
  { server }: McpServer,
  seat: Seat<Store>,
): void {
  const { resources, prompts } = seat.offering;
  const resourceAt = (uri: string) => {
    const resource = resources.find(
      ({ declaration, pattern }) => declaration.uri === uri || pattern.template === uri,
    );
    if (!resource)
      throw unknownName(
        "resource template",
        uri,
        resources.map(({ pattern }) => pattern.template),
      );
    return resource;
  };
  server.registerCapabilities({ completions: {} });
  server.setRequestHandler(
    "completion/complete",
    ({ params: { ref, argument, context: typed } }, context) =>
      answer(seat, context, async () => {
        const { complete } =
          ref.type === "ref/prompt" ? promptCalled(prompts, ref.name) : resourceAt(ref.uri);
        const found = await complete(
          argument.name,
          { prefix: argument.value, limit: mostCompletions + 1 },
          typed?.arguments ?? {},
          seat.reader,
        );
        return {
          completion: {
            values: found.slice(0, mostCompletions).map(textOf),
            hasMore: found.length > mostCompletions,
          },
        };
      }),
  );
}
