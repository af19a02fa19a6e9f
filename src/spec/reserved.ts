// The language's keys and values that this version does not build. Each is refused as such, so
// that it is neither ignored nor mistaken for a misspelling.

const reservedKeys: [RegExp, string[]][] = [
  [/^$/, ["apis", "auth", "audit", "budget", "lint"]],
  [/^limits$/, ["callsPerMinute"]],
  [/^entities\.[^.]+$/, ["access"]],
  [/^(resources|prompts)\.[^.]+$/, ["roles"]],
  [/^tools\.[^.]+$/, ["http", "api", "pick", "list", "roles"]],
];

const reservedValues: [RegExp, unknown[]][] = [
  [/^discovery$/, ["on_demand"]],
  [/^storage\.managed$/, [false]],
];

function lists(table: [RegExp, unknown[]][], path: readonly PropertyKey[], item: unknown): boolean {
  return table.some(([pattern, items]) => pattern.test(path.join(".")) && items.includes(item));
}

export function isReservedKey(parent: readonly PropertyKey[], key: string): boolean {
  return lists(reservedKeys, parent, key);
}

export function isReservedValue(path: readonly PropertyKey[], value: unknown): boolean {
  return lists(reservedValues, path, value);
}
