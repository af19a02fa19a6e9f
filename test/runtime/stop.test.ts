import { expect, test } from "vitest";
import { contextOf, noCall } from "../../src/runtime/access/context.js";
import { withSignalOf } from "../../src/runtime/common/signals.js";
import { Stop } from "../../src/runtime/server/stop.js";

test.for(["before", "after"])(
  "a signal that a handler copies %s the stop has its first reason",
  async (when) => {
    const [stop, reason] = [new Stop(), new Error("first")];
    const context = contextOf(withSignalOf(stop, { caller: noCall.caller }), {}, {});
    const early = when === "before" ? { ...context } : undefined;
    const waiting = stop.race(new Promise(() => undefined));
    for (const it of [reason, new Error("second")]) stop.now(it);
    expect((early ?? { ...context }).signal.reason).toBe(reason);
    await expect(waiting).rejects.toBe(reason);
  },
);
