// The language's keys and values that this version does not build. Each is refused as such, so
// that it is neither ignored nor mistaken for a misspelling.

const reservedKeys: [RegExp, string[]][] = [
  [
    /^$/,
    ["resources", "prompts", "toolsets", "handlers", "apis", "auth", "audit", "budget", "lint"],
  ],
  [/^limits$/, ["timeoutMs", "callsPerMinute"]],
  [/^storage$/, ["url"]],
  [/^entities\.[^.]+$/, ["renamedFrom", "access"]],
  [/\.fields\.[^.]+$/, ["ref", "onDelete", "renamedFrom"]],
  [
    /^tools\.[^.]+$/,
    [
      "aggregate",
      "groupBy",
      "metrics",
      "sql",
      "one",
      "http",
      "api",
      "pick",
      "list",
      "custom",
      "input",
      "output",
      "writes",
      "confirm",
      "roles",
    ],
  ],
];

const reservedValues: [RegExp, unknown[]][] = [
  [/^discovery$/, ["on_demand"]],
  [/^storage(\.type)?(\.\d+)?$/, ["postgres", "file"]],
  [/^storage\.managed$/, [false]],
  [/^entities\.[^.]+\.tools\.\d+$/, ["aggregate"]],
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
