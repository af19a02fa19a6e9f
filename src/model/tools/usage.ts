import { readableFields } from "../paths.js";
import { traitsOf } from "./kinds.js";
import type { EntityTool, Tool } from "./tool.js";
import type { PathChoice } from "./traits.js";

// These functions use a tool's traits to work out which paths it shows, queries and writes.

/** Returns the paths that a call shows by default. */
export function pathsShownBy(tool: EntityTool): readonly string[] {
  const { showsRecords, shownPaths: shown } = traitsOf(tool);
  return showsRecords ? (shown ?? Object.keys(readableFields(tool.entity.table))) : [];
}

/** Returns the paths that a caller can name for one of these uses. */
export function pathsChosenFor(tool: Tool, ...uses: PathChoice["use"][]): string[] {
  return traitsOf(tool).pathChoices.flatMap(({ use, paths }) => (uses.includes(use) ? paths : []));
}

/** Returns the paths that a caller can filter, search, sort, measure or ask to see. */
export function pathsQueriedBy(tool: Tool): string[] {
  const { filters, searchPaths } = traitsOf(tool);
  return [
    ...filters.map(({ path }) => path),
    ...searchPaths,
    ...pathsChosenFor(tool, "show", "sort", "measure"),
  ];
}

/** Returns the fields that every call writes, whatever its arguments are. */
export function fieldsSetBy(tool: Tool): string[] {
  const { set, clearedFields } = traitsOf(tool);
  return [...set.map(({ name }) => name), ...clearedFields];
}

/** Returns the caller's claims that the tool stores, or takes as inputs. */
export function claimsUsedBy(tool: Tool): string[] {
  return tool.entity
    ? traitsOf(tool).set.flatMap((it) => ("claim" in it ? [it.claim] : []))
    : tool.claimed.flatMap(({ field }) => field.claim ?? []);
}
