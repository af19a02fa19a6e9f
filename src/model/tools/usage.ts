import { traitsOf } from "./kinds.js";
import type { EntityTool, Tool } from "./tool.js";
import type { PathChoice } from "./traits.js";

// Which paths of its entity a tool shows, queries and writes, worked out from its traits.

/** The paths that a call shows by default. */
export function pathsShownBy(tool: EntityTool): readonly string[] {
  const { showsRecords, shownPaths: shown } = traitsOf(tool);
  return showsRecords ? (shown ?? Object.keys(tool.entity.table.fields)) : [];
}

/** The paths that a caller can name for one of these uses. */
export function pathsChosenFor(tool: Tool, ...uses: PathChoice["use"][]): string[] {
  return traitsOf(tool).pathChoices.flatMap(({ use, paths }) => (uses.includes(use) ? paths : []));
}

/** The paths that a caller can filter, search, sort, measure or ask to see. */
export function pathsQueriedBy(tool: Tool): string[] {
  const { filters, searchPaths } = traitsOf(tool);
  return [
    ...filters.map(({ path }) => path),
    ...searchPaths,
    ...pathsChosenFor(tool, "show", "sort", "measure"),
  ];
}

/** The fields that every call writes, whatever its arguments are. */
export function fieldsSetBy(tool: Tool): string[] {
  const { set, clearedFields } = traitsOf(tool);
  return [...set.map(({ name }) => name), ...clearedFields];
}

/** The caller's claims that the tool stores. */
export function claimsStoredBy(tool: Tool): string[] {
  return traitsOf(tool).set.flatMap((it) => ("claim" in it ? [it.claim] : []));
}
