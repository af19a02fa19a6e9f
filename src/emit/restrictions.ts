import { isDeepStrictEqual } from "node:util";
import type { Entity } from "../model/model.js";
import { isWithheld } from "../model/views.js";
import type { Declaration } from "../runtime/tools/tool.js";
import { mapFields } from "../runtime/values/field.js";
import type { ResourceSurface } from "../surface/resources.js";
import type { Surface, ToolSurface } from "../surface/surface.js";
import type { Context } from "./context.js";
import { fieldsLiteral } from "./fields.js";
import { Code, literal } from "./text.js";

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

export function toolRestriction(context: Context, { tool, declaration }: ToolSurface): object {
  return restriction(context, tool, (view, role) => {
    const own = view.tools.find((it) => it.tool.name === tool.name)?.declaration;
    if (!own || !tool.entity) return undefined;
    const { entity, returns = Object.keys(entity.table.fields) } = tool;
    const hidden = returns.filter((path) => isWithheld(entity, path, role));
    const isSameOutput = isDeepStrictEqual(own.output.schema, declaration.output.schema);
    return { ...differences(declaration, own), ...(!isSameOutput && { hidden }) };
  });
}

function differences(whole: Declaration, own: Declaration): object {
  const without = Object.keys(whole.input).filter((name) => !(name in own.input));
  const changed = mapFields(own.input, (field, name) =>
    name in whole.input && !isDeepStrictEqual(field, whole.input[name]) ? field : undefined,
  );
  const advice = (["changedBy", "foundBy", "help"] as const).flatMap((key) =>
    isDeepStrictEqual(own[key], whole[key]) ? [] : [[key, own[key] ?? {}]],
  );
  return {
    ...(own.description !== whole.description && { description: own.description }),
    ...(without.length > 0 && { without }),
    ...(Object.keys(changed).length > 0 && { input: fieldsLiteral(changed) }),
    ...Object.fromEntries(advice),
  };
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
