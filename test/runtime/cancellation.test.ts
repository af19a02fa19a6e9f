import { expect, test } from "vitest";
import { contextOf, anonymousCall } from "../../src/runtime/access/context.js";
import { withLazySignal } from "../../src/runtime/common/signals.js";
import { Cancellation } from "../../src/runtime/server/cancellation.js";

test.for(["before", "after"])(
  "a signal that a handler copies %s the stop has its first reason",
  async (when) => {
    const [cancellation, reason] = [new Cancellation(), new Error("first")];
    const context = contextOf(
      withLazySignal(cancellation, { caller: anonymousCall.caller }),
      {},
      {},
    );
    const early = when === "before" ? { ...context } : undefined;
    const waiting = cancellation.race(new Promise(() => undefined));
    for (const it of [reason, new Error("second")]) cancellation.cancel(it);
    expect((early ?? { ...context }).signal.reason).toBe(reason);
    await expect(waiting).rejects.toBe(reason);
  },
);
