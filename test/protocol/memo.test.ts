import { expect, test } from "vitest";
import { Memo } from "../../src/runtime/common/memo.js";

test("whatever keys callers choose, a memo holds few and short ones", () => {
  const memo = new Memo(2);
  const isKept = (key) => memo.get(key, () => ({})) === memo.get(key, () => ({}));
  expect([isKept("a"), isKept("a".repeat(100_000))]).toEqual([true, false]);
  for (const key of ["b", "c"]) memo.get(key, () => ({}));
  expect(memo.get("a", () => "made again")).toBe("made again");
});
