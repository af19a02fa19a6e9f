import { defaultPlural } from "../model/entity.js";
import { maxListedTools } from "../model/limits.js";
import { mapFields } from "../runtime/values/field.js";
import { renameClashingFields } from "./clashes.js";
import { Commented } from "./draft.js";
import { type DraftEntity, type DraftField, type DraftFields, fieldsSection } from "./fields.js";
import { hideSecrets, possibleTools } from "./hidden-fields.js";
import { listToolOptions } from "./list-tools.js";
import { Neighbours } from "./neighbours.js";
import { leavesOf } from "./ranking.js";
import type { Linkable } from "./relations.js";
import type { ToolStyle } from "./tool-styles.js";

type Entry = [name: string, declaration: object];

/** Past this, the typed tools of all entities cost several times what one query tool does. */
const maxEntitiesWithTypedTools = 4;

const writeKinds: readonly unknown[] = ["create", "update", "delete"];

export function defaultStyle(entityCount: number): ToolStyle {
  return entityCount > maxEntitiesWithTypedTools ? "query" : "both";
}

/** Returns the spec's `discovery`, `entities` and `tools`. */
export function entitySections(
  entities: readonly DraftEntity[],
  style: ToolStyle = defaultStyle(entities.length),
): object {
  const hasTypedReads = style !== "query";
  const prepared = entities.map((it) => prepare(renameClashingFields(it), hasTypedReads));
  const declared = prepared.map((it) =>
    declarations(it, new Neighbours(it, prepared), hasTypedReads),
  );
  const query = style === "typed" ? [] : [queryTool(entities, hasTypedReads)];
  const tools = [...query, ...declared.flatMap((it) => it.tools)];
  const toolCount = declared.reduce((sum, it) => sum + it.toolCount, query.length);
  return {
    discovery: toolCount > maxListedTools ? "on_demand" : undefined,
    entities: Object.fromEntries(declared.map(({ entity }) => entity)),
    tools: tools.length > 0 ? Object.fromEntries(tools) : undefined,
  };
}

function queryTool([first]: readonly DraftEntity[], hasTypedReads: boolean): Entry {
  const comment = [
    "The model writes its own select over the entities above. A hidden field stays hidden.",
    ...(hasTypedReads
      ? []
      : [
          "For typed tools too, add get, search or aggregate to an entity's `tools`, or name one here:",
          `search_${first?.plural}: { search: ${first?.name} }`,
        ]),
  ];
  return ["query", new Commented({ explore: "all" }, ...comment)];
}

/** An entity whose tools and hidden fields are settled. */
interface PreparedEntity extends Linkable {
  readonly draft: DraftEntity;
  readonly kinds: readonly unknown[];
  readonly fields: DraftFields;
  /** The top-level fields that callers see. */
  readonly shown: readonly string[];
}

function prepare(draft: DraftEntity, hasTypedReads: boolean): PreparedEntity {
  const { name, plural, options, key } = draft;
  const kinds = kindsOf(draft).filter((it) => hasTypedReads || writeKinds.includes(it));
  // A data file accepts a record without a hidden value, but a database may require it.
  const canBeOptional = (field: DraftField) =>
    kinds.includes("create") && (!field.hidden || "data" in options);
  const fields = mapFields(draft.fields, (field, it) =>
    key.includes(it) ? field : hideSecrets(field, it, canBeOptional),
  );
  const id: DraftFields =
    key.join() === "id" && !fields["id"] ? { id: { type: "integer", auto: "increment" } } : {};
  const all = { ...id, ...fields };
  const fieldNames = Object.keys(all);
  const shown = fieldNames.filter((it) => !all[it]?.hidden);
  return { name, plural, draft, kinds, fields, fieldNames, shown, leaves: leavesOf(all, key) };
}

function declarations(
  { draft, kinds, fields, leaves, shown }: PreparedEntity,
  neighbours: Neighbours,
  hasTypedReads: boolean,
): { entity: Entry; tools: Entry[]; toolCount: number } {
  const { name, plural, options, key } = draft;
  const relations = neighbours.relations.map((it) => [it.name, it.declaration]);
  const entry = (overrides: object, declared: DraftFields): Entry => {
    const entity = {
      plural: plural === defaultPlural(name) ? undefined : plural,
      ...options,
      key: key.join() === "id" ? undefined : key.length === 1 ? key[0] : key,
      ...overrides,
      fields: fieldsSection(declared),
      relations: relations.length > 0 ? Object.fromEntries(relations) : undefined,
    };
    return [name, entity];
  };

  if (leaves.length === 0) {
    const tools = new Commented([], "Every field looks like a secret, so callers may only count.");
    const count = { aggregate: name, filters: [], groupBy: [], metrics: [] };
    const named: Entry[] = hasTypedReads ? [[`aggregate_${plural}`, count]] : [];
    return {
      entity: entry({ tools }, hasTypedReads ? draft.fields : fields),
      tools: named,
      toolCount: named.length,
    };
  }
  const lists = listToolOptions(name, leaves, neighbours);
  const returns = kinds.includes("get") ? neighbours.recordPaths(shown) : undefined;
  const get: Entry[] = returns ? [[`get_${name}`, { get: name, returns }]] : [];
  const tools = (["search", "aggregate"] as const)
    .filter((kind) => kinds.includes(kind))
    .filter((kind) => Object.values(lists[kind]).some((it) => it !== undefined))
    .map((kind): Entry => [`${kind}_${plural}`, { [kind]: name, ...lists[kind] }]);
  const summary = kinds.includes("search") ? lists.summary : undefined;
  const derived = { ...(!hasTypedReads && { tools: kinds }), ...possibleTools(kinds, fields, key) };
  return {
    entity: entry({ ...derived, summary }, fields),
    tools: [...get, ...tools],
    toolCount: kinds.length,
  };
}

function kindsOf({ options }: DraftEntity): readonly unknown[] {
  const tools = "tools" in options ? options.tools : undefined;
  if (tools === "crud") return ["get", "search", "create", "update", "delete"];
  return Array.isArray(tools) ? tools : ["get", "search"];
}
