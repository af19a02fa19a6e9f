import type { ServerResponse } from "node:http";
import type { JSONRPCMessage } from "@modelcontextprotocol/server";
import { maxUnread } from "../../transports/responses.js";

/** This is the SDK's interval. Proxies close a response that stays silent. */
const keepAliveMs = 15_000;

const eventOf = (message: JSONRPCMessage) => `event: message\ndata: ${JSON.stringify(message)}\n\n`;

/** Sends a notification ahead of the reply, which makes the response a stream. */
export function notify(response: ServerResponse, message: JSONRPCMessage): void {
  stream(response, eventOf(message));
}

/** A call that is cancelled has no reply, and its response is an empty stream. */
export async function reply(
  response: ServerResponse,
  pending: Promise<JSONRPCMessage | undefined>,
): Promise<void> {
  const keepAlive = setInterval(stream, keepAliveMs, response, ": keepalive\n\n");
  const message = await pending.finally(() => clearInterval(keepAlive));
  if (!message || response.headersSent)
    return end(streaming(response), message ? eventOf(message) : "");
  const text = JSON.stringify(message);
  response.writeHead(200, {
    "content-type": "application/json",
    "content-length": Buffer.byteLength(text),
  });
  end(response, text);
}

/**
 * A stopping server treats an ended response as idle, even if data is still unsent. So a large body
 * is flushed first.
 */
function end(response: ServerResponse, text: string): void {
  if (text.length + response.writableLength < response.writableHighWaterMark) response.end(text);
  else response.write(text, () => response.end());
}

function stream(response: ServerResponse, text: string): void {
  if (response.writableLength > maxUnread) response.destroy();
  else streaming(response).write(text);
}

function streaming(response: ServerResponse): ServerResponse {
  if (response.headersSent) return response;
  return response.writeHead(200, {
    "content-type": "text/event-stream",
    "cache-control": "no-cache, no-transform",
    "x-accel-buffering": "no",
  });
}
