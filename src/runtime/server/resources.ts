import type { McpServer } from "@modelcontextprotocol/server";
import { ToolError } from "../common/errors.js";
import { resourceListings } from "../resources/catalog.js";
import { answer } from "./answer.js";
import type { Seat } from "./caller-context.js";

export const mostSubscriptions = 1000;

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
    await seat.service.subscriptions.ready(seat.sight, uri);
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
