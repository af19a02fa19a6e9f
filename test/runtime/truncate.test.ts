import fc from "fast-check";
import { expect, test } from "vitest";
import { fitsIn } from "../../src/runtime/tools/truncate.js";

test("a value fits a limit exactly when its JSON does", () => {
  const longest = fc.constantFrom("\0\0\0", "\ud800", -1.2345678901234567e-6, { "\0": "\0" }, [[]]);
  const value = fc.oneof(longest, fc.array(longest), fc.jsonValue({ stringUnit: "binary" }));
  fc.assert(
    fc.property(value, (it) => {
      const { length } = JSON.stringify(it);
      expect([fitsIn(it, length - 1), fitsIn(it, length)]).toEqual([false, true]);
    }),
    { seed: 1, numRuns: 500 },
  );
});
