import type { Entity, Server } from "../../model/model.js";
import { isDerived } from "../../model/paths.js";
import { traitsOf } from "../../model/tools/kinds.js";
import type { EntityTool } from "../../model/tools/tool.js";
import { pathsChosenFor, pathsShownBy } from "../../model/tools/usage.js";
import { parsePath } from "../../runtime/values/path-parser.js";
import { shownPaths } from "../../surface/resources.js";
import type { Samples } from "./samples.js";

// An entity's own test file checks what is stored. Children, computed values and periods need
// records of other entities too, so they have a file of their own.

/** Returns the tool without what is derived, or undefined if every call of it depends on that. */
export function storedOnly(tool: EntityTool): EntityTool | undefined {
  const isStored = (path: string) => !isDerived(tool.entity.table, path.replace(/^-/, ""));
  const { filters, searchPaths } = traitsOf(tool);
  const required = filters.filter(({ field }) => !field.optional).map(({ path }) => path);
  if (![...tool.where.map(([path]) => path), ...required].every(isStored)) return undefined;
  const common = { ...tool, returns: tool.returns?.filter(isStored) };
  if (!("filters" in common)) return common;
  const filtered = { ...common, filters: filters.filter(({ path }) => isStored(path)) };
  if ("groups" in filtered)
    return {
      ...filtered,
      groups: filtered.groups.filter(isStored),
      metricPaths: filtered.metricPaths.filter(isStored),
    };
  return {
    ...filtered,
    columns: filtered.columns.filter(isStored),
    selectablePaths: filtered.selectablePaths.filter(isStored),
    sorts: filtered.sorts.filter(isStored),
    searchPaths: searchPaths.every(isStored) ? searchPaths : [],
  };
}

/** Returns the properties of an entity's results that its own test file passes over. */
export function derivedColumns({ tools, resources }: Server, entity: Entity): string[] {
  const { table } = entity;
  const paths = [
    ...Object.keys(table.computed ?? {}),
    ...tools.flatMap((tool) =>
      tool.entity && tool.entity === entity && traitsOf(tool).showsRecords
        ? [...pathsShownBy(tool), ...pathsChosenFor(tool, "show")]
        : [],
    ),
    ...resources.flatMap((it) => (it.entity && it.entity === entity ? shownPaths(it) : [])),
  ].filter((path) => isDerived(table, path));
  const relations = paths.flatMap((path) => parsePath(table, path).toMany?.path ?? []);
  const computed = paths.filter((path) => !parsePath(table, path).toMany);
  // A partial list of children comes with a hint.
  const hint = relations.length > 0 ? ["hint" in table.fields ? "_hint" : "hint"] : [];
  return [...new Set([...computed, ...relations, ...hint])];
}

/** Whether a role's rule on an entity, or on one that it refers to, reads something derived. */
export function hasDerivedRule(samples: Samples, role: string): boolean {
  return [samples, ...samples.ancestors].some(({ entity: { table } }) =>
    table.access?.[role]?.where?.some(([path]) => isDerived(table, path)),
  );
}
