import { connect } from "node:net";
import type pg from "pg";

const cancelRequestCode = 80_877_102;

/** Asks the database to stop what a client is running. It needs no login, and passes through poolers. */
export function cancelStatement(client: pg.Client, waitMs: number): Promise<void> {
  const { host, port } = client;
  const keys = ["processID", "secretKey"].map((name) => Number(Reflect.get(client, name)));
  const request = Buffer.alloc(16);
  for (const [at, number] of [request.length, cancelRequestCode, ...keys].entries())
    request.writeInt32BE(number, at * 4);
  const socket = host.startsWith("/") ? connect(`${host}/.s.PGSQL.${port}`) : connect(port, host);
  return new Promise((resolve) => {
    // The server closes the socket once it has acted. PgBouncer drops the request if the sender
    // closes first.
    socket.setTimeout(waitMs, () => socket.destroy());
    socket.on("error", () => undefined).on("close", () => resolve());
    socket.resume().write(request);
  });
}
