import type { Entity, Server } from "../model/model.js";
import type { EntityTool } from "../model/tools/tool.js";
import { pathsQueriedBy, pathsShownBy } from "../model/tools/usage.js";
import { parsePath } from "../runtime/values/path-parser.js";
import type { Table } from "../runtime/values/table.js";
import type { Context } from "./context.js";
import type { SourceFile } from "./source-file.js";
import { Code, literal, stringLiteral } from "./text.js";

// Generates the types of the paths that lead out of an entity. They cover one step, and any deeper
// paths that the spec uses.

export function entityOf({ entities }: Server, table: unknown): Entity {
  const entity = entities.find((it) => it.table === table);
  if (!entity) throw new Error("A reference points at a table outside the server");
  return entity;
}

/** Returns the types that a repository takes after its key: `Links`, `Computed` and `Relations`. */
export function importPathTypes(context: Context, file: SourceFile, entity: Entity): string[] {
  const { fields, computed } = entity.table;
  const types = [
    Object.values(fields).some(({ ref }) => ref) && "links",
    computed && "computed",
    relationsOf(context.server, entity).size > 0 && "relations",
  ] as const;
  const names = types.map((it) => (it ? context.entityType(file, entity, it) : "unknown"));
  while (names.at(-1) === "unknown") names.pop();
  return names;
}

/** Returns the type of a record with its computed fields. */
export function readableType(context: Context, file: SourceFile, entity: Entity): string {
  const row = context.entityType(file, entity, "row");
  return entity.table.computed ? `${row} & ${context.entityType(file, entity, "computed")}` : row;
}

/** Returns the paths that a read of the whole record does not include. */
export function linkedPaths({ table }: Entity, paths: readonly string[] = []): string[] {
  return paths.filter((path) => {
    const { relations, toMany } = parsePath(table, path);
    return relations.length > 0 || toMany !== undefined;
  });
}

function pathsUsedBy(tool: EntityTool): string[] {
  return [...pathsShownBy(tool), ...tool.where.map(([path]) => path), ...pathsQueriedBy(tool)];
}

function usedPaths({ tools, resources, prompts }: Server, entity: Entity): string[] {
  return [
    ...entity.summary,
    ...tools.flatMap((tool) => (tool.entity && tool.entity === entity ? pathsUsedBy(tool) : [])),
    ...resources.flatMap((it) => (it.entity && it.entity === entity ? (it.returns ?? []) : [])),
    ...prompts.flatMap((prompt) =>
      prompt.arguments.flatMap(({ source }) => (source?.entity === entity ? [source.path] : [])),
    ),
  ];
}

/** Returns the type of a table's paths across references, as far as these paths lead. */
function throughTypes(
  context: Context,
  file: SourceFile,
  table: Table,
  paths: readonly string[],
): string | undefined {
  const links = new Map(
    Object.values(table.fields).flatMap(({ ref }) => (ref ? [[ref.as, ref.table()] as const] : [])),
  );
  for (const path of paths) {
    const { relations, toMany } = parsePath(table, path);
    const last = relations.at(-1);
    if (last && !toMany) links.set(last.path, last.target);
  }
  const types = [...links].map(([link, target]) => {
    const row = readableType(context, file, entityOf(context.server, target));
    return `${file.runtimeType("Through")}<${stringLiteral(link)}, ${row}>`;
  });
  return types.join(" & ") || undefined;
}

export function linksType(context: Context, file: SourceFile, entity: Entity): string | undefined {
  return throughTypes(context, file, entity.table, usedPaths(context.server, entity));
}

/** Returns each relation by its path, with its children's table and the paths used in them. */
function relationsOf(
  server: Server,
  entity: Entity,
): Map<string, { table: Table; paths: string[] }> {
  const found = new Map<string, { table: Table; paths: string[] }>();
  const visit = (start: Table, path: string, prefix: string) => {
    const { toMany } = parsePath(start, path);
    if (!toMany) return;
    const name = prefix + toMany.path;
    const entry = found.get(name) ?? { table: toMany.target, paths: [] };
    found.set(name, entry);
    if (toMany.rest === undefined) return;
    entry.paths.push(toMany.rest);
    visit(toMany.target, toMany.rest, `${name}.`);
  };
  const { table } = entity;
  for (const path of [...Object.keys(table.relations ?? {}), ...usedPaths(server, entity)])
    visit(table, path, "");
  return found;
}

export function relationsType(
  context: Context,
  file: SourceFile,
  entity: Entity,
): string | undefined {
  const members = [...relationsOf(context.server, entity)].map(([name, { table, paths }]) => {
    const child = entityOf(context.server, table);
    const isDeep = paths.some((path) => parsePath(table, path).relations.length > 1);
    const hasReferences = Object.values(table.fields).some(({ ref }) => ref);
    const links = isDeep
      ? throughTypes(context, file, table, paths)
      : hasReferences && context.entityType(file, child, "links");
    const row = new Code(readableType(context, file, child));
    return [name, { row, links: new Code(links || "unknown") }];
  });
  return members.length > 0 ? literal(Object.fromEntries(members), 1) : undefined;
}
