import { isDeepStrictEqual } from "node:util";
import type { AuthFailure } from "../access/authentication.js";
import type { CallerContext } from "../server/caller-context.js";
import type { ConnectedCaller } from "../server/connected-caller.js";

/**
 * Keeps the rights of an open stream or socket up to date, and calls `end` once its caller may no
 * longer stay. Returns the function that stops this.
 */
export type Follow<Store extends object> = (
  caller: ConnectedCaller<Store>,
  end: (reason: string) => void,
) => () => void;

export interface Recheck<Store extends object> {
  readonly everyMs: number;
  readonly check: () => Promise<{ readonly callerContext: CallerContext<Store> } | AuthFailure>;
}

/** `expiresAt` is when the caller's token expires, in milliseconds since 1970. */
export function following<Store extends object>(
  first: CallerContext<Store>,
  expiresAt?: number,
  recheck?: Recheck<Store>,
): Follow<Store> {
  return (caller, end) => {
    const timers = new Set<NodeJS.Timeout>();
    let [isStopped, { identity }] = [false, first];
    const after = (ms: number, run: () => void) => {
      const timer = setTimeout(() => timers.delete(timer) && run(), Math.min(ms, 2 ** 31 - 1));
      timers.add(timer.unref());
    };
    const checkLater = ({ everyMs, check }: Recheck<Store>) =>
      after(everyMs, async () => {
        const result = await check().catch(() => undefined);
        if (isStopped) return;
        if (
          !result ||
          !("callerContext" in result) ||
          result.callerContext.identity.id !== first.identity.id
        )
          return end("The caller is no longer let in");
        // A session may have a newer token than its stream, so only a change is passed on.
        if (!isDeepStrictEqual(result.callerContext.identity, identity))
          caller.update(result.callerContext);
        ({ identity } = result.callerContext);
        checkLater({ everyMs, check });
      });
    if (expiresAt !== undefined) after(expiresAt - Date.now(), () => end("The token has expired"));
    if (recheck) checkLater(recheck);
    return () => {
      isStopped = true;
      timers.forEach(clearTimeout);
    };
  };
}
