import type { Entity, Server } from "../model/model.js";
import type { EntityTool } from "../model/tools/tool.js";
import { pathsQueriedBy, pathsShownBy } from "../model/tools/usage.js";
import { parsePath } from "../runtime/values/path-parser.js";
import type { Context } from "./context.js";
import type { SourceFile } from "./source-file.js";
import { stringLiteral } from "./text.js";

export function entityOf({ entities }: Server, table: unknown): Entity {
  const entity = entities.find((it) => it.table === table);
  if (!entity) throw new Error("A reference points at a table outside the server");
  return entity;
}

/** Imports the type of the paths across an entity's references, if it has any. */
export function importLinks(context: Context, file: SourceFile, entity: Entity): string[] {
  return Object.values(entity.table.fields).some(({ ref }) => ref)
    ? [file.type(context.entityModule(entity), context.symbols.entity(entity).links)]
    : [];
}

/** Returns the paths that cross a reference. */
export function linkedPaths({ table }: Entity, paths: readonly string[] = []): string[] {
  return paths.filter((path) => parsePath(table.fields, path).relations.length > 0);
}

function pathsUsedBy(tool: EntityTool): string[] {
  return [...pathsShownBy(tool), ...tool.where.map(([path]) => path), ...pathsQueriedBy(tool)];
}

/**
 * Returns the type of the paths across an entity's references. It covers one step, and any deeper
 * paths that the spec uses.
 */
export function linksType(context: Context, file: SourceFile, entity: Entity): string | undefined {
  const { tools, resources, prompts } = context.server;
  const { fields } = entity.table;
  const used = [
    ...entity.summary,
    ...tools.flatMap((tool) => (tool.entity && tool.entity === entity ? pathsUsedBy(tool) : [])),
    ...resources.flatMap((it) => (it.entity && it.entity === entity ? (it.returns ?? []) : [])),
    ...prompts.flatMap((prompt) =>
      prompt.arguments.flatMap(({ source }) => (source?.entity === entity ? [source.path] : [])),
    ),
  ];
  const links = new Map(
    Object.values(fields).flatMap(({ ref }) =>
      ref ? [[ref.as, entityOf(context.server, ref.table())] as const] : [],
    ),
  );
  for (const path of used) {
    const relation = parsePath(fields, path).relations.at(-1);
    if (relation) links.set(relation.path, entityOf(context.server, relation.ref.table()));
  }
  const rowOf = (target: Entity) =>
    target === entity ? context.symbols.entity(target).row : context.rowType(file, target);
  return (
    [...links]
      .map(
        ([link, target]) =>
          `${file.runtimeType("Through")}<${stringLiteral(link)}, ${rowOf(target)}>`,
      )
      .join(" & ") || undefined
  );
}
