import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { onTestFinished } from "vitest";

/** An API on a loopback port. It gives the `replies` in turn, and then the last one again. */
export async function upstream(...replies) {
  const api = { requests: [], replies };
  const server = createServer(async (request, response) => {
    const bytes = await buffer(request);
    const { method, url, headers } = request;
    const received = { method, url, headers, bytes, body: bytes.toString(), isClosed: false };
    response.on("close", () => (received.isClosed = true));
    api.requests.push(received);
    const reply = (api.replies.length > 1 ? api.replies.shift() : api.replies[0]) ?? [200, {}];
    if (typeof reply === "function") return reply(response, received);
    const [status, body, extra] = reply;
    const isRaw = typeof body === "string" || Buffer.isBuffer(body);
    return response.writeHead(status, extra).end(isRaw ? body : JSON.stringify(body));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return Object.assign(api, { server, url: `http://127.0.0.1:${server.address().port}` });
}
