import { code } from "../diagnostics/diagnostic.js";
import type { Entity, Server } from "../model/model.js";
import { isReachable } from "../model/references.js";
import { traitsOf } from "../model/tools/kinds.js";
import type { EntityRead, Tool } from "../model/tools/tool.js";
import {
  entitiesOf,
  pathsChosenFor,
  pathsQueriedBy,
  pathsReadBy,
  pathsShownBy,
} from "../model/tools/usage.js";
import { dependenciesOf } from "../runtime/values/dependencies.js";
import type { Field } from "../runtime/values/field.js";
import { parsePath } from "../runtime/values/path-parser.js";
import { shownPaths } from "../surface/resources.js";
import { revealedFields } from "./fields.js";
import type { Finding, LintContext } from "./rule.js";

/** A handler may do anything with any entity, and a statement with any table that it names. */
function entitiesOpenToCode({ entities, handlers, tools }: Server): readonly Entity[] {
  if (handlers !== undefined) return entities;
  const statements = tools
    .flatMap((tool) => Object.values(traitsOf(tool).rawSql ?? {}))
    .flatMap((it) => it?.toLowerCase() ?? []);
  return entities.filter(({ table }) =>
    statements.some((it) => it.includes(table.name.toLowerCase())),
  );
}

function readsOfAll({ tools }: Server): EntityRead[] {
  return tools.flatMap((tool) => traitsOf(tool).reads ?? []);
}

function pathsReadByGrants({ table }: Entity): string[] {
  return Object.values(table.access ?? {}).flatMap(({ where = [] }) => where.map(([path]) => path));
}

export function* unreachableEntity({ server }: LintContext): Generator<Finding> {
  const { entities, tools, resources, prompts, auth } = server;
  const sources = prompts.flatMap((it) => it.arguments.flatMap(({ source }) => source ?? []));
  const users = [...resources, ...sources, ...readsOfAll(server)];
  const used = new Set([
    ...users.flatMap(({ entity }) => entity ?? []),
    ...tools.flatMap(entitiesOf),
    ...entitiesOpenToCode(server),
  ]);
  if (auth?.caller) used.add(auth.caller.entity);
  // A relation that a tool, a resource or an access rule follows reaches its children and its link.
  const followed = new Set<object>(
    [
      ...tools.flatMap((it) =>
        it.entity
          ? [{ ...it, paths: [...pathsShownBy(it), ...pathsQueriedBy(it), ...pathsReadBy(it)] }]
          : [],
      ),
      ...resources.flatMap((it) => (it.entity ? [{ ...it, paths: shownPaths(it) }] : [])),
      ...readsOfAll(server),
      ...[...used].map((entity) => ({ entity, paths: pathsReadByGrants(entity) })),
    ].flatMap(({ entity, paths }) =>
      paths.flatMap((path) => dependenciesOf(entity.table, path)).map((it) => it.table),
    ),
  );
  for (const entity of entities) if (followed.has(entity.table)) used.add(entity);
  for (const entity of entities.filter((it) => !used.has(it))) {
    if ([...used].some(({ table }) => isReachable(table, entity.table, false))) continue;
    yield {
      at: entity.name,
      place: entity.place.key,
      message: `nothing reaches ${code(entity.name)}, so no caller can use it`,
      fix: "give it `tools` or a resource, or remove it",
    };
  }
}

function takesKey(tool: Tool, path: string): boolean {
  return traitsOf(tool).key.some((it) => it.path === path);
}

/** Whether a tool returns a path's value without needing it as a key. */
function returnsPath(tool: Tool, path: string): boolean {
  if (!tool.entity || takesKey(tool, path)) return false;
  return [...pathsShownBy(tool), ...pathsChosenFor(tool, "show")].includes(path);
}

function childFieldsShownBy(tool: Tool): Field[] {
  if (!tool.entity) return [];
  return pathsShownBy(tool).flatMap((path) => {
    const { toMany, last } = parsePath(tool.entity.table, path);
    return toMany === undefined ? [] : [last.field];
  });
}

export function* unreachableTool({ server }: LintContext): Generator<Finding> {
  const revealed = revealedFields(server);
  const reads = readsOfAll(server);
  const referred = new Set(
    server.entities
      .flatMap(({ table }) => Object.values(table.fields))
      .flatMap((field) => (field.ref && revealed.has(field) ? [field.ref.table()] : [])),
  );
  const openToCode = new Set(entitiesOpenToCode(server));
  const shownInChildren = new Set<Field | undefined>(server.tools.flatMap(childFieldsShownBy));
  for (const entity of server.entities) {
    const { table } = entity;
    const key = table.key.find((it) => table.fields[it]?.auto);
    const tools = server.tools.filter((tool) => tool.entity === entity);
    if (key === undefined || referred.has(table) || openToCode.has(entity)) continue;
    const isListed = server.resources.some(
      (it) => it.entity === entity && !it.key?.includes(key) && shownPaths(it).includes(key),
    );
    const isQueried = reads.some((it) => it.entity === entity && it.paths.includes(key));
    const isInChildren = shownInChildren.has(table.fields[key]);
    if (isListed || isQueried || isInChildren || tools.some((tool) => returnsPath(tool, key)))
      continue;
    for (const { name, place } of tools.filter((tool) => takesKey(tool, key))) {
      yield {
        at: name,
        place: place.key,
        message: `${code(name)} needs the automatic ${code(key)} of ${code(entity.name)}, which nothing returns, so a model can only guess it`,
        fix: "add a search tool that shows it",
      };
    }
  }
}
