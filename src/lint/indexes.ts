import { code } from "../diagnostics/diagnostic.js";
import { databasesAmong } from "../engines/storages.js";
import { indexedTable } from "../model/indexes.js";
import type { Entity, Server } from "../model/model.js";
import { fieldOf } from "../model/paths.js";
import { traitsOf } from "../model/tools/kinds.js";
import type { Filter } from "../model/tools/tool.js";
import { hasFewValues, isLarge } from "../runtime/values/field.js";
import { parsePath } from "../runtime/values/path-parser.js";
import type { Finding, LintContext } from "./rule.js";

/** An index would not speed up such a filter, so there is nothing to fix. */
function isBroad({ table }: Entity, { path, operator }: Filter): boolean {
  return hasFewValues(fieldOf(table, path)) || operator === "ne" || operator === "missing";
}

/**
 * Says how to get an index for a filter. mcpgen derives one for all other filters on the entity's
 * own fields.
 */
function remedyFor(server: Server, entity: Entity, { path, operator }: Filter): string | undefined {
  const { list, type, computed } = fieldOf(entity.table, path);
  if (computed) return "store the value in a field";
  if (list) return "keep the items as an entity of their own";
  if (operator === "contains" || operator === "prefix" || isLarge({ type }))
    return "search it with `query`, which has an index of words";
  const { relations, localPath } = parsePath(entity.table, path);
  const table = relations.at(-1)?.target;
  const target = server.entities.find((it) => it.table === table);
  if (!target) return undefined;
  const { key, unique = [], indexes = [] } = indexedTable(server, target);
  return [key, ...unique, ...indexes].some(([first]) => first === localPath)
    ? undefined
    : `give ${code(target.name)} ${code(`indexes: [[${localPath}]]`)}`;
}

export function* unindexedFilter({ server }: LintContext): Generator<Finding> {
  const { isManaged, types } = server.storage;
  if (!isManaged || databasesAmong(types).length === 0) return;
  for (const tool of server.tools) {
    // Default filters are skipped, because the author did not choose them.
    if (!tool.entity || !tool.place.has("filters")) continue;
    const filters = traitsOf(tool)
      .filters.filter((filter) => !isBroad(tool.entity, filter))
      .map((filter) => ({ ...filter, remedy: remedyFor(server, tool.entity, filter) }));
    if (filters.some(({ field, remedy }) => !field.optional && remedy === undefined)) continue;
    for (const { name, field, remedy } of filters) {
      if (remedy === undefined) continue;
      yield {
        at: `${tool.name}.${name}`,
        place: field.place,
        message: `no index serves the filter ${code(name)} of ${code(tool.name)}, so a call with it reads the whole table`,
        fix: `${remedy}, or make another filter \`required\``,
      };
    }
  }
}
