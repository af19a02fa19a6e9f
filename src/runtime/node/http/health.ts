import type { ServerResponse } from "node:http";
import { unlessAborted } from "../../common/signals.js";
import type { Backend } from "../../store/backend.js";

const pingTimeoutMs = 2000;

/**
 * Answers `/readyz`. It needs no token, so it reveals only whether the server is ready, and
 * concurrent probes share one query.
 */
export function readiness({
  ping,
}: Pick<Backend<unknown>, "ping">): (
  response: ServerResponse,
  isClosing: boolean,
) => Promise<void> {
  let pending: Promise<unknown> | undefined;
  return async (response, isClosing) => {
    pending ??= ping?.().finally(() => (pending = undefined));
    const answered = unlessAborted(
      AbortSignal.timeout(pingTimeoutMs),
      pending ?? Promise.resolve(),
    );
    const isReady =
      (await answered.then(
        () => true,
        () => false,
      )) && !isClosing;
    response.writeHead(isReady ? 200 : 503).end(isReady ? "ok\n" : "not ready\n");
  };
}
