// These hints translate the terms of other schema languages into this one's.

function hints(byHint: Record<string, readonly string[]>): Map<string, string> {
  return new Map(
    Object.entries(byHint).flatMap(([hint, names]) => names.map((name) => [name, hint] as const)),
  );
}

export const choicesHint = "write the choices as `{ enum: [a, b] }`";
const listHint = "give the type of one item, and `list: true`";

export const typeAliasHints = hints({
  "did you mean `integer`?": ["int", "long"],
  "did you mean `number`?": ["float", "double", "real"],
  "did you mean `datetime`?": ["timestamp"],
  "did you mean `string`?": ["varchar"],
  "declare its parts under `fields`, or use `json`": ["object"],
  [listHint]: ["array", "list"],
  [choicesHint]: ["enum"],
});

export const toolKindAliasHints = hints({
  "did you mean `search`?": ["list", "find", "query"],
  "did you mean `get`?": ["read"],
  "did you mean `create`?": ["add", "insert"],
  "did you mean `delete`?": ["remove"],
});

const shared = {
  "fields are required unless they are `optional`": ["required"],
  "did you mean `fields`?": ["properties", "columns"],
};

const fieldKeyHints = hints({
  ...shared,
  "did you mean `optional`?": ["nullable"],
  "did you mean `ref`?": ["references", "foreignKey"],
  "name the field in its entity's `key`": ["primary", "primaryKey"],
  "name the field in its entity's `indexes`": ["index", "indexed"],
  "a format is a `type` here, such as `date`, `datetime`, `email`, `url` or `uuid`": ["format"],
  [listHint]: ["items"],
  [choicesHint]: ["values", "choices", "options"],
});

const entityKeyHints = hints({
  ...shared,
  "did you mean `key`?": ["primaryKey"],
  "it belongs to a tool: declare one with `search: <entity>` under the top-level `tools`": [
    "filters",
    "sort",
    "limit",
    "query",
    "where",
  ],
});

const toolKeyHints = hints({
  "did you mean `input`?": ["parameters", "params", "arguments", "args", "inputSchema"],
  "did you mean `output`?": ["outputSchema"],
});

/**
 * `known` lists the keys allowed here, which shows whether this is a field, an entity or a tool.
 */
export function keyAliasHint(key: string, known: readonly string[]): string | undefined {
  if (known.includes("enum")) return fieldKeyHints.get(key);
  if (known.includes("summary")) return entityKeyHints.get(key);
  return known.includes("custom") ? toolKeyHints.get(key) : undefined;
}
