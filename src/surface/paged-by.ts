import type { Entity, EntityTable } from "../model/model.js";
import { toolsOfKind } from "../model/tools/kinds.js";
import type { SearchTool, Tool } from "../model/tools/tool.js";
import type { PagedBy } from "../runtime/tools/child-list.js";
import { isRequired } from "../runtime/values/field.js";
import { groupByRelation, parsePath, type ToMany } from "../runtime/values/path-parser.js";
import type { Table } from "../runtime/values/table.js";
import { whereText } from "./tools/behaviour.js";

/** For each relation among the paths, names one of the `offered` tools that has all its children. */
export function pagedByOf(
  { table }: Entity,
  paths: readonly string[],
  offered: () => readonly Tool[],
): { pagedBy?: PagedBy } {
  const entriesIn = (start: Table, inner: readonly string[]): [string, string][] =>
    groupByRelation(start, inner).flatMap(({ toMany, paths: deeper }) => {
      const own = toolFor(toMany, offered());
      const nested = entriesIn(toMany.target, deeper).map(([path, it]): [string, string] => [
        `${toMany.path}.${path}`,
        it,
      ]);
      return own === undefined ? nested : [[toMany.path, own], ...nested];
    });
  const entries = entriesIn(table, paths);
  return entries.length > 0 ? { pagedBy: Object.fromEntries(entries) } : {};
}

function toolFor(toMany: ToMany, offered: readonly Tool[]): string | undefined {
  const { target, relation } = toMany;
  const link = relation.link?.table();
  const searches = toolsOfKind(offered, "search").filter(({ deprecated }) => !deprecated);
  const onTable = (table: Table | undefined) => searches.filter((it) => it.entity.table === table);
  for (const tool of [...onTable(target), ...onTable(link)]) {
    const argument = argumentFor(tool, toMany);
    if (argument !== undefined) return `${tool.name} with ${argument}`;
  }
  const reads = (tables: readonly EntityTable[]) =>
    [target, link ?? target].every((table) => tables.some((it) => it === table));
  return toolsOfKind(offered, "explore").find((it) => reads(it.entities.map(({ table }) => table)))
    ?.name;
}

/** Returns the filter that takes the parent's key, if the search can then find every child. */
function argumentFor({ entity, where, filters }: SearchTool, toMany: ToMany): string | undefined {
  const { relation, owner } = toMany;
  const { by, link } = relation;
  if (where.some((it) => !relation.where?.some((own) => whereText([own]) === whereText([it]))))
    return undefined;
  const isParentKey = (path: string) => {
    if (entity.table === (link?.table() ?? toMany.target)) return path === by;
    const { relation: back, rest } = parsePath(entity.table, path).toMany ?? {};
    if (!back || back.where || back.by !== link?.to) return false;
    return back.link
      ? back.link.table() === link.table() && back.link.to === by && rest === owner.key.join()
      : back.table() === link.table() && rest === by;
  };
  const filter = filters.find((it) => /^(?:eq|in)$/.test(it.operator) && isParentKey(it.path));
  return filters.some((it) => it !== filter && isRequired(it.field)) ? undefined : filter?.name;
}
