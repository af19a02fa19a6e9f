/** A spec with a hundred entities uses about a sixth of this. */
const defaultMaxCharacters = 32_000_000;

function rejectFunctions(_: string, value: unknown): unknown {
  if (typeof value === "function") throw new TypeError("A function cannot be part of a key");
  return value;
}

/**
 * Caches the results of a pure function of JSON, so that `--watch` and `dev` redo only what an edit
 * has changed. The whole input is the key. Above `maxCharacters`, the least recently used results
 * are dropped.
 */
export function memoize<Input>(
  compute: (input: Input) => Promise<string>,
  maxCharacters = defaultMaxCharacters,
): (input: Input) => Promise<string> {
  const results = new Map<string, string>();
  let characters = 0;
  return async (input) => {
    const key = JSON.stringify(input, rejectFunctions);
    const result = results.get(key) ?? (await compute(input));
    // A map keeps insertion order, so inserting the key again marks it as most recently used.
    if (!results.delete(key)) characters += key.length + result.length;
    results.set(key, result);
    if (characters > maxCharacters)
      for (const [oldest, text] of results) {
        results.delete(oldest);
        characters -= oldest.length + text.length;
        if (characters <= maxCharacters) break;
      }
    return result;
  };
}
