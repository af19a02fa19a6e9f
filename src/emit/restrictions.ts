import { isDeepStrictEqual } from "node:util";
import type { Entity } from "../model/model.js";
import { isWithheld } from "../model/views.js";
import { arg } from "../runtime/tools/arg.js";
import { mapFields } from "../runtime/values/field.js";
import type { ResourceSurface } from "../surface/resources.js";
import type { Surface, ToolSurface } from "../surface/surface.js";
import { defineInputCode, toolArguments } from "./arguments.js";
import type { Context } from "./context.js";
import { callWith, Code, literal, member, objectLiteral, properties } from "./text.js";
import type { BodyScope } from "./tools/body.js";

// The `roles` and `access` of a tool or a resource: who gets it, and how it differs for each.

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

export function toolRestriction(scope: BodyScope, whole: ToolSurface): object {
  const { tool, declaration } = whole;
  return restriction(scope.context, tool, (view, role) => {
    const own = view.tools.find((it) => it.tool.name === tool.name);
    if (!own || !tool.entity) return undefined;
    const { entity, returns = Object.keys(entity.table.fields) } = tool;
    const hidden = returns.filter((path) => isWithheld(entity, path, role));
    const isSameOutput = isDeepStrictEqual(
      own.declaration.output.schema,
      declaration.output.schema,
    );
    return { ...differences(scope, whole, own), ...(!isSameOutput && { hidden }) };
  });
}

function differences(scope: BodyScope, forAll: ToolSurface, forRole: ToolSurface): object {
  const [whole, own] = [forAll.declaration, forRole.declaration];
  const without = Object.keys(whole.input).filter((name) => !(name in own.input));
  const input = changedArguments(scope, forAll, forRole);
  const advice = (["changedBy", "foundBy", "help"] as const).flatMap((key) =>
    isDeepStrictEqual(own[key], whole[key]) ? [] : [[key, own[key] ?? {}]],
  );
  return {
    ...(own.description !== whole.description && { description: own.description }),
    ...(without.length > 0 && { without }),
    ...(input && { input }),
    ...Object.fromEntries(advice),
  };
}

/** The arguments that are different for a role. Most only lack some choices. */
function changedArguments(
  scope: BodyScope,
  { tool, declaration: { input: whole } }: ToolSurface,
  forRole: ToolSurface,
): Code | undefined {
  const { file, context } = scope;
  const own = forRole.declaration.input;
  const changed = mapFields(own, (field, name) =>
    name in whole && !isDeepStrictEqual(field, whole[name]) ? field : undefined,
  );
  const narrowed = mapFields(changed, (field, name) => {
    const full = whole[name];
    const lacking = full?.values?.filter((choice) => !field.values?.includes(choice)) ?? [];
    if (!full || !isDeepStrictEqual(arg.without(full, lacking), field)) return undefined;
    const source = new Code(member(context.symbols.tool(tool).inputFields, name));
    return new Code(callWith(`${file.runtime("arg")}.without`, [source, lacking]));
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
  { resource, declaration, search }: ResourceSurface,
): object {
  return restriction(context, resource, (view) => {
    const own = view.resources.find((it) => it.resource.name === resource.name);
    const description = own?.declaration.description;
    return (
      own && {
        ...(description !== declaration.description && { description }),
        ...(search !== undefined && own.search !== search && { help: "" }),
      }
    );
  });
}
