// The language's keys that this version does not build. Each is refused as such, so
// that it is neither ignored nor mistaken for a misspelling.

const reservedKeys: [RegExp, string[]][] = [
  [/^$/, ["auth", "audit"]],
  [/^limits$/, ["callsPerMinute"]],
  [/^entities\.[^.]+$/, ["access"]],
  [/^(resources|prompts)\.[^.]+$/, ["roles"]],
  [/^tools\.[^.]+$/, ["roles"]],
];

export function isReservedKey(parent: readonly PropertyKey[], key: string): boolean {
  return reservedKeys.some(
    ([pattern, keys]) => pattern.test(parent.join(".")) && keys.includes(key),
  );
}
