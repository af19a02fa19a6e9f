import { hasAnyRole } from "../runtime/access/identity.js";
import { dependenciesOf } from "../runtime/values/dependencies.js";
import { isRequired, mapFields } from "../runtime/values/field.js";
import type { Action } from "../runtime/values/grant.js";
import type { Spec } from "../spec/load.js";
import { Problems } from "../spec/problems.js";
import {
  type Entity,
  type EntityTable,
  type RoleView,
  type Server,
  type SpecField,
} from "./model.js";
import { readableFields } from "./paths.js";
import type { Resource } from "./resources.js";
import { actionsOf, forReader, traitsOf } from "./tools/kinds.js";
import { resolveEntityTools, type ToolContext } from "./tools/resolve.js";
import type { ChildInput, EntityTool, Tool } from "./tools/tool.js";
import { fieldsSetBy, pathsReadBy } from "./tools/usage.js";

/** Whether the role may not see a path, or something that it crosses or is computed from. */
export function isHiddenFromRole({ table }: Entity, path: string, role: string): boolean {
  return dependenciesOf(table, path).some(({ table: { access }, name, isOwn }) => {
    const grant = access?.[role];
    return grant?.hide?.includes(name) === true || (!isOwn && !grant?.can.includes("read"));
  });
}

/** Returns the role's own view of each tool that it may use. */
export function toolsOfRole(role: string, { views }: Server): Tool[] {
  return views.get(role)?.tools.filter(({ roles }) => hasAnyRole(roles, [role])) ?? [];
}

/**
 * Builds a role's view. The tools are resolved again with the role's hidden fields marked `hidden`,
 * which removes every mention of them.
 */
export function roleViewOf(
  role: string,
  spec: Spec,
  full: RoleView,
  context: ToolContext,
): RoleView {
  const entities = entitiesForRole(role, full.entities);
  const readable = entities.filter((it) => isAllowed(it, role, "read"));
  const resolved = resolveEntityTools(spec, { ...context, entities, problems: new Problems() });
  const narrowed = new Map(resolved.map((tool) => [tool.name, tool]));
  const tools = full.tools.flatMap((tool): Tool | Tool[] => {
    if (!tool.entity) return forReader(tool, readable) ?? [];
    const own = narrowed.get(tool.name);
    return own?.entity && isUsable(tool, own, role) ? withUsableChildren(tool, own, role) : [];
  });
  return {
    entities,
    tools,
    resources: full.resources.flatMap((it) => resourceForRole(role, it, entities) ?? []),
  };
}

function entitiesForRole(role: string, all: readonly Entity[]): Entity[] {
  const views = new Map<EntityTable, Entity>();
  const fieldForRole = (field: SpecField, isHidden: boolean): SpecField => {
    const { ref } = field;
    const own = { ...field, ...(isHidden && { hidden: true }) };
    if (!ref) return own;
    const target = ref.table();
    if (target.access?.[role]?.can.includes("read"))
      return { ...own, ref: { ...ref, table: () => views.get(target)?.table ?? target } };
    // The role cannot read the target, so it can neither set the reference nor follow a path
    // through it.
    const { computed: _computed, relations: _relations, ...stored } = target;
    const closed = {
      ...stored,
      fields: mapFields(readableFields(target), ({ ref: _ref, computed: _, ...it }) => ({
        ...it,
        hidden: true,
      })),
    };
    return { ...own, readOnly: true, ref: { ...ref, table: () => closed } };
  };
  for (const entity of all) {
    const { table, summary } = entity;
    const grant = table.access?.[role];
    if (!grant) continue;
    const fields = mapFields(table.fields, (field, name) =>
      fieldForRole(field, grant.hide?.includes(name) ?? false),
    );
    const marked = <Member>(member: Member, name: string) =>
      isHiddenFromRole(entity, name, role) ? { ...member, hidden: true } : member;
    const inView = (target: () => EntityTable) => () => views.get(target())?.table ?? target();
    const computed = table.computed && mapFields(table.computed, marked);
    const relations =
      table.relations &&
      mapFields(table.relations, ({ link, ...it }, name) => ({
        ...marked(it, name),
        table: inView(it.table),
        ...(link && { link: { ...link, table: inView(link.table) } }),
      }));
    views.set(table, {
      ...entity,
      table: { ...table, fields, ...(computed && { computed }), ...(relations && { relations }) },
      summary: summary.filter((path) => !isHiddenFromRole(entity, path, role)),
    });
  }
  return [...views.values()];
}

function isAllowed({ table }: Entity, role: string, action: Action): boolean {
  return table.access?.[role]?.can.includes(action) ?? false;
}

/**
 * A tool is not offered if it could never succeed, or if its conditions or expressions would reveal a hidden
 * field.
 */
function isUsable(full: EntityTool, own: EntityTool, role: string): boolean {
  const { entity } = full;
  const isKept = (name: string) => own.arguments.some((it) => it.name === name);
  return (
    actionsOf(full).some((action) => isAllowed(entity, role, action)) &&
    [...pathsReadBy(full), ...fieldsSetBy(full)].every(
      (path) => !isHiddenFromRole(entity, path, role),
    ) &&
    full.arguments.every(({ name, field }) => isKept(name) || !isRequired(field)) &&
    traitsOf(own).shownPaths?.length !== 0
  );
}

function withUsableChildren(full: EntityTool, own: EntityTool, role: string): EntityTool {
  const isKept = ({ name, tool }: ChildInput) =>
    traitsOf(full).children.some((it) => it.name === name && isUsable(it.tool, tool, role));
  const { children } = traitsOf(own);
  if (children.every(isKept)) return own;
  const dropped = children.filter((it) => !isKept(it)).map(({ name }) => name);
  const kept = { children: children.filter(isKept) };
  return {
    ...own,
    ...kept,
    arguments: own.arguments.filter(({ name }) => !dropped.includes(name)),
  };
}

function resourceForRole(
  role: string,
  resource: Resource,
  entities: readonly Entity[],
): Resource | undefined {
  if (!resource.entity) return resource;
  const isShown = (path: string) => !isHiddenFromRole(resource.entity, path, role);
  const entity = entities.find(({ name }) => name === resource.entity.name);
  const returns = resource.returns?.filter(isShown);
  const isOffered =
    entity &&
    isAllowed(entity, role, "read") &&
    resource.variables.every(({ path }) => isShown(path)) &&
    returns?.length !== 0;
  return isOffered ? { ...resource, entity, returns } : undefined;
}
