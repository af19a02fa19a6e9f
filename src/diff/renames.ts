import type { Entity, Server, SpecFields } from "../model/model.js";
import { mapFields } from "../runtime/values/field.js";
import { splitPath } from "../runtime/values/paths.js";
import type { SurfaceDocument } from "./document.js";
import { parseGrantKey, replaceUnquoted } from "./rules-text.js";

/**
 * Rewrites the base's rules and units to use the names that `renamedFrom` has since given to
 * entities and fields.
 */
export function withNewNames(
  before: SurfaceDocument,
  { entities, tools }: Server,
): SurfaceDocument {
  const { details } = before;
  if (!details) return before;
  const entityNamed = (name: string) =>
    entities.find((it) => it.name === name) ?? entities.find((it) => it.renamedFrom === name);
  const wasThere = (path: string) => Object.hasOwn(details.fields ?? { [path]: true }, path);

  /**
   * A `renamedFrom` may be older than the base. It applies only if the old name is gone or the base
   * lacks the new one.
   */
  function newPath(
    [name, ...rest]: readonly string[],
    fields: SpecFields = {},
    owner = "",
  ): string[] {
    if (name === undefined) return [];
    const all = Object.entries(fields);
    const link = rest.length > 0 ? all.find(([, { ref }]) => ref?.as === name)?.[1].ref : undefined;
    const target = link && entities.find(({ table }) => table === link.table());
    if (target) return [name, ...newPath(rest, target.table.fields, target.name)];
    const same = all.find(([it]) => it === name);
    const successor = all.find(
      ([it, { renamedFrom }]) => renamedFrom === name && !(same && wasThere(`${owner}.${it}`)),
    );
    const [now = name, field] = successor ?? same ?? [];
    return [now, ...newPath(rest, field?.fields, `${owner}.${name}`)];
  }

  const withPaths = (text: string, entity: Entity | undefined) =>
    replaceUnquoted(text, /[\w.]+/g, (path) =>
      newPath(splitPath(path), entity?.table.fields, entity?.name).join("."),
    );
  const dotted = (name: string) => {
    const [first = "", ...rest] = splitPath(name);
    const entity = entityNamed(first);
    return entity ? [entity.name, ...newPath(rest, entity.table.fields, first)].join(".") : name;
  };
  const rekeyed = <T>(all: Record<string, T> | undefined) =>
    all && Object.fromEntries(Object.entries(all).map(([name, it]) => [dotted(name), it]));
  const access = Object.entries(details.access ?? {}).map(([key, text]) => {
    const { role, entity: name } = parseGrantKey(key);
    const entity = entityNamed(name);
    const [can, ...clauses] = text.split("; ");
    const renamed = clauses.length > 0 ? `; ${withPaths(clauses.join("; "), entity)}` : "";
    return [`${role}.${entity?.name ?? name}`, `${can}${renamed}`];
  });
  return {
    ...before,
    details: {
      ...details,
      access: details.access && Object.fromEntries(access),
      units: rekeyed(details.units),
      fields: rekeyed(details.fields),
      tools: mapFields(details.tools, (detail, name) => {
        const entity = tools.find((it) => it.name === name)?.entity;
        const behaviour = mapFields(detail.behaviour ?? {}, (text, part) =>
          part === "where" || part === "set" ? withPaths(text, entity) : text,
        );
        return { ...detail, behaviour };
      }),
    },
  };
}
