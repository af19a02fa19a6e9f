import { defaultPlural } from "../model/entity.js";
import { looksSecret } from "../model/secrets.js";
import { mapFields } from "../runtime/values/field.js";
import { Commented } from "./draft.js";
import { type DraftField, type DraftFields, fieldsSection } from "./fields.js";
import { leavesOf } from "./highlights.js";
import { listTools } from "./list-tools.js";
import { Names } from "./names.js";

/** A table or a file's records, with the names that the spec will use. */
export interface DraftEntity {
  readonly name: string;
  /** As in tool names. */
  readonly plural: string;
  /** The entity's own keys in the spec, such as `table`, `data` and `tools`. */
  readonly options: object;
  readonly key: readonly string[];
  readonly fields: DraftFields;
  readonly comment?: string | undefined;
}

type Entry = [name: string, declaration: object];

/** The spec's `entities` and `tools`. */
export function entitySections(entities: readonly DraftEntity[]): {
  entities: object;
  tools: object | undefined;
} {
  const declared = entities.map((it) => declarations(withoutClashes(it)));
  const tools = declared.flatMap((it) => it.tools);
  return {
    entities: Object.fromEntries(declared.map(({ entity }) => entity)),
    tools: tools.length > 0 ? Object.fromEntries(tools) : undefined,
  };
}

function declarations(draft: DraftEntity): { entity: Entry; tools: Entry[] } {
  const { name, plural, options, key, comment } = draft;
  const kinds = kindsOf(draft);
  // A file takes a record without a hidden value. A database may insist on it.
  const mayLack = (field: DraftField) =>
    kinds.includes("create") && (!field.hidden || "data" in options);
  const fields = mapFields(draft.fields, (field, it) =>
    key.includes(it) ? field : guarded(field, it, mayLack),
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
  const lists = listTools(name, leaves);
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

function guarded(
  field: DraftField,
  name: string,
  mayLack: (field: DraftField) => boolean,
): DraftField {
  const shown: DraftField = field.fields
    ? { ...field, fields: mapFields(field.fields, (part, it) => guarded(part, it, mayLack)) }
    : looksSecret(name, field)
      ? { ...field, hidden: true, comment: "Hidden from callers, because it looks like a secret." }
      : field;
  return isUnfilled(shown) && mayLack(shown) ? { ...shown, optional: true } : shown;
}

function isSettable({ hidden, readOnly, auto, fields }: DraftField): boolean {
  return !hidden && !readOnly && !auto && (!fields || Object.values(fields).some(isSettable));
}

/** Required, though neither a caller nor the server gives it a value. */
function isUnfilled(field: DraftField): boolean {
  return !isSettable(field) && !field.optional && !field.auto && field.default === undefined;
}

function hasGap(field: DraftField): boolean {
  return isSettable(field) ? Object.values(field.fields ?? {}).some(hasGap) : isUnfilled(field);
}

/** An update replaces a list whole, so it leaves alone one with parts that callers cannot send. */
function isChangeable(field: DraftField): boolean {
  const isWhole = ({ fields = {} }: DraftField): boolean =>
    Object.values(fields).every((part) => isSettable(part) && isWhole(part));
  const parts = Object.values(field.fields ?? {}).filter(isSettable);
  return isSettable(field) && (field.list ? isWhole(field) : parts.every(isChangeable));
}

/** Overrides `tools` where one of them could never succeed. */
function possibleTools(
  kinds: readonly unknown[],
  fields: DraftFields,
  key: readonly string[],
): object {
  const entries = Object.entries(fields);
  const canUpdate = entries.some(([name, field]) => !key.includes(name) && isChangeable(field));
  const gap = kinds.includes("create") && entries.find(([, field]) => hasGap(field))?.[0];
  const tools = kinds.filter((it) => (it !== "update" || canUpdate) && (it !== "create" || !gap));
  if (gap) return { tools: new Commented(tools, `No create: callers cannot set ${gap}.`) };
  return tools.length < kinds.length ? { tools } : {};
}

/** Renames the fields whose names would mean something else in an argument or a path. */
function withoutClashes(draft: DraftEntity): DraftEntity {
  const { name: entity, key, fields, options } = draft;
  const names = new Names("field", { taken: Object.keys(fields) });
  const clashes = (name: string, field: DraftField) =>
    (name === `${entity}_id` && key.includes("id")) ||
    (name === `${entity}_clear` && "clear" in fields) ||
    ((field.ref ?? field.fields) !== undefined && fields[`${name}_id`]?.ref !== undefined);
  const renamed = mapFields(fields, (field, name) =>
    clashes(name, field) ? names.claim(name) : name,
  );
  const rename = (it: unknown): unknown =>
    Array.isArray(it) ? it.map(rename) : (renamed[String(it)] ?? it);
  return {
    ...draft,
    options: {
      ...options,
      ...("unique" in options && { unique: options.unique && rename(options.unique) }),
      ...("indexes" in options && { indexes: options.indexes && rename(options.indexes) }),
    },
    key: key.map((it) => renamed[it] ?? it),
    fields: Object.fromEntries(
      Object.entries(fields).map(([name, field]) => [
        renamed[name],
        renamed[name] === name ? field : { ...field, column: field.column ?? name },
      ]),
    ),
  };
}
