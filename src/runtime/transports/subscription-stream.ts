import type { JSONRPCMessage } from "@modelcontextprotocol/server";
import { ToolError } from "../common/errors.js";
import type { ConnectedCaller } from "../server/connected-caller.js";
import { asProtocolError } from "../server/protocol-errors.js";
import { maxSubscriptions } from "../server/resources.js";
import { isObject } from "../values/json.js";

export type SubscriptionResult = { readonly id: string | number } & (
  | {
      readonly stop: () => void;
      /** The subscription may be acknowledged once each resource has had its first read. */
      readonly ready: Promise<unknown>;
    }
  | { readonly refusal: JSONRPCMessage }
);

/**
 * The SDK answers `subscriptions/listen` itself, and does not expose the requested URIs. So each
 * transport passes its messages here first. Returns undefined for any other message.
 */
export function startSubscription<Store extends object>(
  caller: ConnectedCaller<Store>,
  message: unknown,
  notify: (uri: string) => void,
): SubscriptionResult | undefined {
  const callerContext = caller.current;
  if (
    !isObject(message) ||
    message["method"] !== "subscriptions/listen" ||
    !callerContext.service.definition.resources
  )
    return undefined;
  const { id, params } = message;
  const filter = isObject(params) ? params["notifications"] : undefined;
  const uris: unknown = isObject(filter) ? filter["resourceSubscriptions"] : undefined;
  if (!Array.isArray(uris) || (typeof id !== "string" && typeof id !== "number")) return undefined;

  const stops: (() => void)[] = [];
  const stop = () => stops.forEach((it) => it());
  try {
    callerContext.service.rateLimit.consume(callerContext.identity.id);
    if (uris.length > maxSubscriptions)
      throw new ToolError(
        "invalid_input",
        `A subscription names at most ${maxSubscriptions} URIs.`,
      );
    for (const uri of uris) if (typeof uri === "string") stops.push(caller.subscribe(uri, notify));
    const { subscriptions } = callerContext.service;
    const ready = Promise.all(
      uris.map((uri) => subscriptions.ready(callerContext.visibilityKey, String(uri))),
    );
    return { id, stop, ready };
  } catch (error) {
    stop();
    const { code, message: text } = asProtocolError(error);
    return { id, refusal: { jsonrpc: "2.0", id, error: { code, message: text } } };
  }
}
