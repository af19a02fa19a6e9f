import type { Entity } from "../model.js";
import { readableFields } from "../paths.js";
import { parametersIn } from "./inputs.js";
import { traitsOf } from "./kinds.js";
import type { Assignment, EntityTool, Tool } from "./tool.js";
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

/** Returns what a tool sets, in its children too, each by its path in the spec. */
export function assignmentsOf(tool: Tool): [path: string, assignment: Assignment][] {
  const { set, children } = traitsOf(tool);
  return [
    ...set.map((it): [string, Assignment] => [it.name, it]),
    ...children.flatMap(({ name, tool: child }) =>
      child.set.map((it): [string, Assignment] => [`${name}.${it.name}`, it]),
    ),
  ];
}

/** Returns the names of the arguments that the tool's expressions read. */
export function expressionInputsOf(tool: Tool): string[] {
  return assignmentsOf(tool).flatMap(([, it]) =>
    "expression" in it ? parametersIn(it.expression.text) : [],
  );
}

/** Returns the paths of its entity that every call reads: those in its conditions and its expressions. */
export function pathsReadBy(tool: EntityTool): string[] {
  return [
    ...tool.where.map(([path]) => path),
    ...traitsOf(tool).set.flatMap((it) => ("expression" in it ? it.expression.reads : [])),
  ];
}

/** Returns the tool's entity, and those of the children that it creates. */
export function entitiesOf(tool: Tool): Entity[] {
  return tool.entity ? [tool.entity, ...traitsOf(tool).children.map((it) => it.tool.entity)] : [];
}

/** Returns the caller's claims that the tool stores, or takes as inputs. */
export function claimsUsedBy(tool: Tool): string[] {
  return tool.entity
    ? assignmentsOf(tool).flatMap(([, it]) => ("claim" in it ? [it.claim] : []))
    : tool.claimed.flatMap(({ field }) => field.claim ?? []);
}
