import { code } from "../diagnostics/diagnostic.js";
import { joinList } from "../runtime/text/wording.js";
import { splitPath } from "../runtime/values/paths.js";
import type { Place } from "../spec/place.js";
import type { Problems } from "../spec/problems.js";
import type { RelationSpec } from "../spec/relation-schema.js";
import type { Entity, EntityTable, SpecRelation } from "./model.js";
import { rejectHidden, rejectUnsortable, resolvePath } from "./paths.js";
import { resolveWhere } from "./tools/conditions.js";

export interface RelationContext {
  readonly owner: Entity;
  readonly entities: readonly Entity[];
  readonly problems: Problems;
  /** Resolves the relations and computed fields that a path names. It throws if one is broken. */
  readonly prepare: (table: EntityTable, path: string, place: Place) => void;
}

export function resolveRelation(
  written: RelationSpec,
  place: Place,
  context: RelationContext,
): SpecRelation | undefined {
  const { problems, prepare } = context;
  const spec = typeof written === "string" ? { from: written } : written;
  const from = referrerAt(place.at("from"), context);
  if (!from) return undefined;
  const { entity, by } = from;
  const { through, where = {}, sort, limit, description } = spec;
  const table =
    through === undefined
      ? entity.table
      : targetOf(entity, by, through, place.at("through"), problems);
  if (!table) return undefined;

  const sorted = sort?.replace(/^-/, "");
  for (const path of Object.keys(where)) prepare(table, path, place.at("where", path).key);
  if (sorted !== undefined) prepare(table, sorted, place.at("sort"));
  const conditions = resolveWhere(table, where, place.at("where"), problems);
  const isSortable =
    sorted === undefined ||
    resolvePath(table, sorted, place.at("sort"), problems, rejectHidden, rejectUnsortable);
  if (!isSortable) return undefined;
  return {
    place,
    table: () => table,
    by,
    ...(through !== undefined && { link: { table: () => entity.table, to: through } }),
    ...(conditions.length > 0 && { where: conditions }),
    ...(sort !== undefined && { sort }),
    ...(limit !== undefined && { limit }),
    ...(description !== undefined && { description: description.trim() }),
  };
}

function referencesTo(target: EntityTable | undefined, { table }: Entity): string[] {
  return Object.entries(table.fields).flatMap(([name, { ref }]) =>
    ref && (target === undefined || ref.table() === target) ? [name] : [],
  );
}

const suggestion = (names: readonly string[]) => `did you mean ${joinList(names.map(code), "or")}?`;

/** Resolves `order_line.order_id`, which must refer to the entity that has the relation. */
function referrerAt(
  place: Place,
  { owner, entities, problems }: RelationContext,
): { entity: Entity; by: string } | undefined {
  const [name = "", by, ...rest] = splitPath(place.text);
  const entity = problems.find(place, "entity", name, entities);
  if (!entity) return undefined;
  const fitting = referencesTo(owner.table, entity);
  if (by !== undefined && rest.length === 0 && fitting.includes(by)) return { entity, by };
  if (by !== undefined && problems.isBroken(by)) return undefined;

  const field = by === undefined ? undefined : entity.table.fields[by];
  const hint =
    fitting.length > 0
      ? suggestion(fitting.map((it) => `${name}.${it}`))
      : `give ${code(name)} a field with \`ref: ${owner.name}\``;
  if (by === undefined || rest.length > 0)
    return problems.report(
      "invalid-value",
      place,
      "a relation names an entity and its field",
      hint,
    );
  const at = place.wordAt(name.length + 1);
  if (!Object.hasOwn(entity.table.fields, by))
    return problems.report("unknown-name", at, `${code(name)} stores no field ${code(by)}`, hint);
  const target = entities.find(({ table }) => table === field?.ref?.table());
  const reason = target
    ? `refers to ${code(target.name)}, and not to ${code(owner.name)}`
    : "is not a reference";
  return problems.report("unusable-field", at, `${code(place.text)} ${reason}`, hint);
}

/** Returns the table on the other side of a link. */
function targetOf(
  link: Entity,
  by: string,
  through: string,
  place: Place,
  problems: Problems,
): EntityTable | undefined {
  const others = referencesTo(undefined, link).filter((it) => it !== by);
  if (others.includes(through)) return link.table.fields[through]?.ref?.table();
  if (problems.isBroken(through)) return undefined;
  const hint =
    others.length > 0 ? suggestion(others) : `${code(link.name)} has no second reference`;
  if (!Object.hasOwn(link.table.fields, through))
    return problems.report(
      "unknown-name",
      place,
      `${code(link.name)} stores no field ${code(through)}`,
      hint,
    );
  const reason = through === by ? "is the reference that `from` names" : "is not a reference";
  return problems.report("unusable-field", place, `${code(through)} ${reason}`, hint);
}
