import { isDeepStrictEqual } from "node:util";
import type { Entity } from "../model/model.js";
import { readableFields } from "../model/paths.js";
import { isHiddenFromRole } from "../model/views.js";
import { arg } from "../runtime/tools/arg.js";
import { mapFields } from "../runtime/values/field.js";
import type { ResourceSurface } from "../surface/resources.js";
import type { Surface, ToolSurface } from "../surface/surface.js";
import { defineInputCode, toolArguments } from "./arguments.js";
import type { Context } from "./context.js";
import { callWith, Code, literal, member, objectLiteral, properties } from "./text.js";
import type { BodyScope } from "./tools/body.js";

// Generates the `roles` and `access` of a tool or a resource: who gets it, and how it differs for
// each role.

function restriction(
  { surface }: Context,
  {
    roles,
    entity,
  }: { readonly roles: readonly string[] | undefined; readonly entity?: Entity | undefined },
  variantIn: (view: Surface, role: string) => object | undefined,
): object {
  const access = entity?.table.access;
  const variants =
    access &&
    mapFields(access, (_, role) => {
      const view = surface.views.get(role);
      return (view && variantIn(view, role)) ?? false;
    });
  const lines =
    variants &&
    mapFields(variants, (it) => {
      const count = Object.keys(it).length;
      return it && (count === 0 || new Code(literal(it, count > 1 ? 1 : 0)));
    });
  return { ...(roles && { roles }), ...(lines && { access: new Code(literal(lines, 1)) }) };
}

export function toolRestriction(scope: BodyScope, unrestricted: ToolSurface): object {
  const { tool, declaration } = unrestricted;
  return restriction(scope.context, tool, (view, role) => {
    const restricted = view.tools.find((it) => it.tool.name === tool.name);
    if (!restricted || !tool.entity) return undefined;
    const { entity, returns = Object.keys(readableFields(entity.table)) } = tool;
    const hidden = returns.filter((path) => isHiddenFromRole(entity, path, role));
    const isSameOutput = isDeepStrictEqual(
      restricted.declaration.output.schema,
      declaration.output.schema,
    );
    return { ...differences(scope, unrestricted, restricted), ...(!isSameOutput && { hidden }) };
  });
}

function differences(scope: BodyScope, forAll: ToolSurface, forRole: ToolSurface): object {
  const [unrestricted, restricted] = [forAll.declaration, forRole.declaration];
  const without = Object.keys(unrestricted.input).filter((name) => !(name in restricted.input));
  const input = changedArguments(scope, forAll, forRole);
  const advice = (["changedBy", "foundBy", "pagedBy", "help"] as const).flatMap((key) =>
    isDeepStrictEqual(restricted[key], unrestricted[key]) ? [] : [[key, restricted[key] ?? {}]],
  );
  return {
    ...(restricted.description !== unrestricted.description && {
      description: restricted.description,
    }),
    ...(without.length > 0 && { without }),
    ...(input && { input }),
    ...Object.fromEntries(advice),
  };
}

/** Returns the arguments that differ for a role. Most only lack some choices. */
function changedArguments(
  scope: BodyScope,
  { tool, declaration: { input: unrestricted } }: ToolSurface,
  forRole: ToolSurface,
): Code | undefined {
  const { file, context } = scope;
  const restricted = forRole.declaration.input;
  const changed = mapFields(restricted, (field, name) =>
    name in unrestricted && !isDeepStrictEqual(field, unrestricted[name]) ? field : undefined,
  );
  const narrowed = mapFields(changed, (field, name) => {
    const full = unrestricted[name];
    const removed = full?.values?.filter((choice) => !field.values?.includes(choice)) ?? [];
    if (!full || !isDeepStrictEqual(arg.without(full, removed), field)) return undefined;
    const source = new Code(member(context.symbols.tool(tool).inputFields, name));
    return new Code(callWith(`${file.runtime("arg")}.without`, [source, removed]));
  });
  const isOther = (name: string) => Object.hasOwn(changed, name) && !Object.hasOwn(narrowed, name);
  const others = toolArguments(scope, forRole, isOther, tool.entity);
  const members = properties(narrowed);
  if (Object.keys(others).length === 0)
    return members.length > 0 ? new Code(objectLiteral(members)) : undefined;
  const declared = defineInputCode(file, others);
  return new Code(members.length > 0 ? objectLiteral([...members, `...${declared}`]) : declared);
}

export function resourceRestriction(
  context: Context,
  { resource, declaration, search, pagedBy }: ResourceSurface,
): object {
  return restriction(context, resource, (view) => {
    const restricted = view.resources.find((it) => it.resource.name === resource.name);
    const description = restricted?.declaration.description;
    return (
      restricted && {
        ...(description !== declaration.description && { description }),
        ...(search !== undefined && restricted.search !== search && { help: "" }),
        ...(!isDeepStrictEqual(restricted.pagedBy, pagedBy) && {
          pagedBy: restricted.pagedBy ?? {},
        }),
      }
    );
  });
}
