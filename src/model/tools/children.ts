import { code } from "../../diagnostics/diagnostic.js";
import { isBinary } from "../../runtime/values/field.js";
import { memberOf } from "../../runtime/values/path-parser.js";
import { isInside } from "../../runtime/values/paths.js";
import { readableFields } from "../paths.js";
import { withChildSummaries } from "../selection.js";
import { type Argument, type ChildInput, type EntityResolveContext, fieldsOf } from "./tool.js";

/** The most children of one relation that a create takes. */
const maxChildren = 1000;

/** Returns the relations in a create's `with`, each with the context in which to resolve its records. */
export function childContexts(
  context: EntityResolveContext,
): { name: string; by: string; context: EntityResolveContext }[] {
  const { common, spec, entities, problems } = context;
  const { relations = {} } = common.entity.table;
  return (spec.with ?? []).flatMap((name, at, all) => {
    const [place, relation] = [common.place.at("with", at), memberOf(relations, name)];
    const refuse = (message: string, hint?: string) =>
      problems.report("invalid-tool", place, message, hint) ?? [];
    if (!relation)
      return problems.reportUnknown(place, "relation", name, Object.keys(relations)) ?? [];
    if (all.indexOf(name) < at) return refuse(`${code(name)} is listed twice`);
    if (relation.where && !relation.link)
      return refuse(
        `${code(name)} has a \`where\`, which a new record might not meet`,
        "name a relation without one",
      );
    const table = (relation.link?.table ?? relation.table)();
    // In a role's view, the entity may be missing.
    const entity = entities.find((it) => it.table === table);
    if (!entity) return [];
    const own = { ...common, entity, returns: undefined, many: undefined, isIdempotent: false };
    return [{ name, by: relation.by, context: { ...context, common: own, prefix: `${name}.` } }];
  });
}

export function childArgument({ name, tool }: ChildInput): Argument {
  const fields = fieldsOf(tool.inputFields);
  const place = tool.place.at("with");
  const field = {
    type: "object",
    fields,
    list: true,
    optional: true,
    maxItems: maxChildren,
    place,
  } as const;
  return { name, field };
}

/** Returns the record's fields and its new children, but no bytes, which `returns` would show in full. */
export function pathsWithChildren(
  { common: { entity }, entities }: EntityResolveContext,
  children: readonly Pick<ChildInput, "name" | "by">[],
): string[] {
  const own = Object.entries(readableFields(entity.table))
    .filter(([, field]) => !field.hidden && !isBinary(field))
    .map(([name]) => name);
  const listed = withChildSummaries(
    entity.table,
    children.map(({ name }) => name),
    (table) => entities.find((it) => it.table === table)?.summary ?? [],
  );
  const isParent = (path: string) =>
    children.some(
      ({ name, by }) =>
        path === `${name}.${by}` &&
        !entity.table.relations?.[name]?.link &&
        listed.some((it) => it !== path && isInside(it, name)),
    );
  return [...own, ...listed.filter((path) => !isParent(path))];
}
