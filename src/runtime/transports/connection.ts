import type { McpServer, Transport } from "@modelcontextprotocol/server";
import { serveStdio, type StdioServerHandle } from "@modelcontextprotocol/server/stdio";
import { log } from "../log.js";
import type { Seat } from "../server/seat.js";
import { mcpServer } from "../server/server.js";
import { listen } from "./listen.js";

/** Serves one client of any revision on a transport that stays open, as stdio and a WebSocket do. */
export function serveConnection<Store extends object>(
  seat: Seat<Store>,
  transport: Transport,
): StdioServerHandle {
  let current: McpServer | undefined;
  const listens = new Map<unknown, () => void>();
  const tell = (uri: string) =>
    void current?.server.sendResourceUpdated({ uri }).catch(() => undefined);
  const end = (id: unknown) => {
    listens.get(id)?.();
    listens.delete(id);
  };

  // The SDK gets a stand-in, so that subscriptions are seen as they begin and end.
  const inner: Transport = {
    start: () => transport.start(),
    close: () => transport.close(),
    send(message, options) {
      if (!("method" in message)) end(message.id);
      return transport.send(message, options);
    },
  };
  transport.onerror = (error) => inner.onerror?.(error);
  transport.onclose = () => {
    for (const id of listens.keys()) end(id);
    inner.onclose?.();
  };
  transport.onmessage = (message, extra) => {
    const listening = listen(seat, message, tell);
    if (listening && "refusal" in listening) return void transport.send(listening.refusal);
    if (listening) end(listening.id);
    if (listening) listens.set(listening.id, listening.stop);
    if ("method" in message && message.method === "notifications/cancelled")
      end(message.params?.["requestId"]);
    inner.onmessage?.(message, extra);
  };
  const onerror = (cause: Error) => log.warn("A message was not handled", { cause: cause.message });
  return serveStdio(() => (current = mcpServer(seat)), { transport: inner, onerror });
}
