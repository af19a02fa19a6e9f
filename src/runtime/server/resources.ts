import type { McpServer, ServerContext } from "@modelcontextprotocol/server";
import { ToolError } from "../common/errors.js";
import { resourceListings } from "../resources/catalog.js";
import type { CallerContext } from "./caller-context.js";
import type { ConnectedCaller } from "./connected-caller.js";
import { runRequest } from "./run-request.js";

export const maxSubscriptions = 1000;

/**
 * The SDK's own registry is not used: it rejects raw spaces, and passes variables still encoded.
 * `subscriber` is undefined if there is no channel back to the client.
 */
export function serveResources<Store extends object>(
  { server }: McpServer,
  callerContextOf: (context: ServerContext) => CallerContext<Store>,
  subscriber: ConnectedCaller<Store> | undefined,
): void {
  const listings = (context: ServerContext) =>
    resourceListings(
      callerContextOf(context).catalog.resources.map(({ declaration }) => declaration),
    );
  server.registerCapabilities({ resources: { subscribe: true } });
  server.setRequestHandler("resources/list", (_, context) => ({
    resources: listings(context).resources,
  }));
  server.setRequestHandler("resources/templates/list", (_, context) => ({
    resourceTemplates: listings(context).resourceTemplates,
  }));
  server.setRequestHandler("resources/read", ({ params: { uri } }, context) =>
    runRequest(
      callerContextOf(context),
      context,
      async () => ({ contents: [await callerContextOf(context).read(uri)] }),
      uri,
    ),
  );

  const subscribed = new Map<string, () => void>();
  const notifyUpdated = (uri: string) =>
    void server.sendResourceUpdated({ uri }).catch(() => undefined);
  const subscribe = async (uri: string) => {
    if (!subscriber)
      throw new ToolError(
        "invalid_input",
        "A subscription needs a session; start one with initialize.",
      );
    if (subscribed.has(uri)) return {};
    if (subscribed.size >= maxSubscriptions)
      throw new ToolError(
        "invalid_input",
        `A connection has at most ${maxSubscriptions} subscriptions.`,
      );
    subscribed.set(uri, subscriber.subscribe(uri, notifyUpdated));
    const { service, visibilityKey } = subscriber.current;
    await service.subscriptions.ready(visibilityKey, uri);
    return {};
  };
  server.setRequestHandler("resources/subscribe", ({ params: { uri } }, context) =>
    runRequest(callerContextOf(context), context, () => subscribe(uri), uri),
  );
  server.setRequestHandler("resources/unsubscribe", ({ params: { uri } }) => {
    subscribed.get(uri)?.();
    subscribed.delete(uri);
    return {};
  });
  server.onclose = () => subscribed.forEach((stop) => stop());
}
