import { defaultPlural } from "../model/entity.js";
import { mapFields } from "../runtime/values/field.js";
import { renameClashingFields } from "./clashes.js";
import { Commented } from "./draft.js";
import { type DraftEntity, type DraftField, type DraftFields, fieldsSection } from "./fields.js";
import { hideSecrets, possibleTools } from "./hidden-fields.js";
import { listToolOptions } from "./list-tools.js";
import { leavesOf } from "./ranking.js";

type Entry = [name: string, declaration: object];

/** Returns the spec's `entities` and `tools`. */
export function entitySections(entities: readonly DraftEntity[]): {
  entities: object;
  tools: object | undefined;
} {
  const declared = entities.map((it) => declarations(renameClashingFields(it)));
  const tools = declared.flatMap((it) => it.tools);
  return {
    entities: Object.fromEntries(declared.map(({ entity }) => entity)),
    tools: tools.length > 0 ? Object.fromEntries(tools) : undefined,
  };
}

function declarations(draft: DraftEntity): { entity: Entry; tools: Entry[] } {
  const { name, plural, options, key, comment } = draft;
  const kinds = kindsOf(draft);
  // A data file accepts a record without a hidden value, but a database may require it.
  const canBeOptional = (field: DraftField) =>
    kinds.includes("create") && (!field.hidden || "data" in options);
  const fields = mapFields(draft.fields, (field, it) =>
    key.includes(it) ? field : hideSecrets(field, it, canBeOptional),
  );
  const id: DraftFields =
    key.join() === "id" && !fields["id"] ? { id: { type: "integer", auto: "increment" } } : {};
  const leaves = leavesOf({ ...id, ...fields }, key);
  const entry = (overrides: object, declared: DraftFields): Entry => {
    const entity = {
      plural: plural === defaultPlural(name) ? undefined : plural,
      ...options,
      key: key.join() === "id" ? undefined : key.length === 1 ? key[0] : key,
      ...overrides,
      fields: fieldsSection(declared),
    };
    return [name, comment === undefined ? entity : new Commented(entity, comment)];
  };

  if (leaves.length === 0) {
    const tools = new Commented([], "Every field looks like a secret, so callers may only count.");
    const count = { aggregate: name, filters: [], groupBy: [], metrics: [] };
    return { entity: entry({ tools }, draft.fields), tools: [[`aggregate_${plural}`, count]] };
  }
  const lists = listToolOptions(name, leaves);
  const tools = (["search", "aggregate"] as const)
    .filter((kind) => kinds.includes(kind))
    .filter((kind) => Object.values(lists[kind]).some((it) => it !== undefined))
    .map((kind): Entry => [`${kind}_${plural}`, { [kind]: name, ...lists[kind] }]);
  const summary = kinds.includes("search") ? lists.summary : undefined;
  return { entity: entry({ ...possibleTools(kinds, fields, key), summary }, fields), tools };
}

function kindsOf({ options }: DraftEntity): readonly unknown[] {
  const tools = "tools" in options ? options.tools : undefined;
  if (tools === "crud") return ["get", "search", "create", "update", "delete"];
  return Array.isArray(tools) ? tools : ["get", "search"];
}
