import { expect, test } from "vitest";
import { memoize } from "../../src/emit/memoize.js";

function logged(maxCharacters) {
  const worked = [];
  const work = async (input) => {
    worked.push(input);
    if (input === "bad") throw new Error("Refused");
    return JSON.stringify(input);
  };
  return { worked, ask: memoize(work, maxCharacters) };
}

test("works once for equal inputs, and again for any difference", async () => {
  const { worked, ask } = logged();
  const inputs = [{ a: [{ b: 1 }] }, { a: [{ b: "1" }] }, { a: 1, b: 2 }, { b: 2, a: 1 }];
  for (const input of [...inputs, ...structuredClone(inputs)])
    expect(await ask(input)).toBe(JSON.stringify(input));
  expect(worked).toEqual(inputs);
});

test("drops the longest unused past its limit", async () => {
  // A letter takes three characters as a key, and three as a result.
  const { worked, ask } = logged(12);
  for (const letter of "abacab") await ask(letter);
  expect(worked.join("")).toBe("abcb");
});

test("counts a result once when it is asked for twice at a time", async () => {
  const { worked, ask } = logged(12);
  await Promise.all([ask("a"), ask("a")]);
  for (const letter of "bab") await ask(letter);
  expect(worked.join("")).toBe("aab");
});

test("keeps no failure, and takes no input that its key would not show", async () => {
  const { worked, ask } = logged();
  await expect(ask("bad")).rejects.toThrow("Refused");
  await expect(ask("bad")).rejects.toThrow("Refused");
  await expect(ask({ write: () => "" })).rejects.toThrow("function");
  expect(worked).toEqual(["bad", "bad"]);
});
