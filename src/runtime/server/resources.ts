import type { McpServer } from "@modelcontextprotocol/server";
import { ToolError } from "../common/errors.js";
import { resourceListings } from "../resources/catalog.js";
import type { CallerContext } from "./caller-context.js";
import { runRequest } from "./run-request.js";

export const maxSubscriptions = 1000;

/**
 * The SDK's own registry is not used: it rejects raw spaces, and passes variables still encoded.
 */
export function serveResources<Store extends object>(
  { server }: McpServer,
  callerContext: CallerContext<Store>,
  canNotify: boolean,
): void {
  const listings = () =>
    resourceListings(callerContext.catalog.resources.map(({ declaration }) => declaration));
  server.registerCapabilities({ resources: { subscribe: true } });
  server.setRequestHandler("resources/list", () => ({ resources: listings().resources }));
  server.setRequestHandler("resources/templates/list", () => ({
    resourceTemplates: listings().resourceTemplates,
  }));
  server.setRequestHandler("resources/read", ({ params: { uri } }, context) =>
    runRequest(
      callerContext,
      context,
      async () => ({ contents: [await callerContext.read(uri)] }),
      uri,
    ),
  );

  const subscribed = new Map<string, () => void>();
  const notifyUpdated = (uri: string) =>
    void server.sendResourceUpdated({ uri }).catch(() => undefined);
  const subscribe = async (uri: string) => {
    if (!canNotify)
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
    subscribed.set(uri, callerContext.subscribe(uri, notifyUpdated));
    await callerContext.service.subscriptions.ready(callerContext.visibilityKey, uri);
    return {};
  };
  server.setRequestHandler("resources/subscribe", ({ params: { uri } }, context) =>
    runRequest(callerContext, context, () => subscribe(uri), uri),
  );
  server.setRequestHandler("resources/unsubscribe", ({ params: { uri } }) => {
    subscribed.get(uri)?.();
    subscribed.delete(uri);
    return {};
  });
  server.onclose = () => subscribed.forEach((stop) => stop());
}
