import { groupBy } from "../model/group-by.js";
import type { Entity, SpecField, SpecFields } from "../model/model.js";
import { fieldOf } from "../model/paths.js";
import { toolsOfKind } from "../model/tools/kinds.js";
import type { Assignment, BaseEntityTool, EntityTool } from "../model/tools/tool.js";
import { endsSentence, joinList } from "../runtime/text/wording.js";
import type { Annotations, Declaration } from "../runtime/tools/tool.js";
import { conditionsText, valuePhrase } from "../runtime/values/condition-text.js";
import { groupByRelation, parsePath } from "../runtime/values/path-parser.js";
import { nounOf, type Table } from "../runtime/values/table.js";

/** What a kind of tool says about itself. */
export interface Wording {
  /**
   * The most important come first, because the last ones are dropped if the description is too
   * long.
   */
  readonly sentences: readonly (string | false | undefined)[];
  /** Notes to add to the arguments' descriptions, by argument name. */
  readonly notes?: ReadonlyMap<string, string | undefined>;
  /**
   * Whether the derived sentences fail to say what the tool does, so that the spec must describe
   * it.
   */
  readonly needsDescription?: boolean;
  readonly annotations: Annotations;
  readonly output: Declaration["output"];
  readonly key?: readonly string[];
  readonly changedBy?: Declaration["changedBy"];
  readonly help?: {
    readonly not_found?: string | undefined;
    readonly conflict?: string | undefined;
  };
}

/** Labelled facts about what a tool does that its listing does not state. `diff` compares them. */
export type Behaviour = readonly (readonly [label: string, text: string | undefined])[];

export const readOnlyAnnotations: Annotations = {
  readOnlyHint: true,
  destructiveHint: false,
  idempotentHint: true,
  openWorldHint: false,
};

export function writeAnnotations(destructiveHint: boolean, idempotentHint: boolean): Annotations {
  return { readOnlyHint: false, destructiveHint, idempotentHint, openWorldHint: false };
}

export function pluralOf(entity: Entity): string {
  return entity.plural.replaceAll("_", " ");
}

/** Returns "one hotel", or "up to 100 hotels". */
export function subjectOf({ entity, many }: BaseEntityTool): string {
  return many === undefined ? `one ${nounOf(entity.table)}` : `up to ${many} ${pluralOf(entity)}`;
}

/**
 * Returns a clause such as ", and returns its name". It is empty for a write that returns the whole
 * record, which a model expects anyway.
 */
export function resultClause({ entity, returns, many }: BaseEntityTool): string {
  return returns ? `, and returns ${many ? "their" : "its"} ${returnsText(entity, returns)}` : "";
}

export const cursorNote = "Last next_cursor";

export function allOrNothing({ many }: BaseEntityTool): string | undefined {
  return many === undefined ? undefined : "If one fails, none is written.";
}

/** Picks the tool of a kind to recommend to a model, preferring one that reaches every record. */
export function preferredTool(
  tools: readonly EntityTool[],
  kind: EntityTool["kind"],
): EntityTool | undefined {
  const current = toolsOfKind(tools, kind).filter((tool) => !tool.deprecated);
  const cost = ({ where, returns, many }: EntityTool) =>
    2 * where.length + (returns ? 1 : 0) + (many ? 0.5 : 0);
  return current.sort((a, b) => cost(a) - cost(b))[0];
}

/**
 * Returns a sentence such as "Only where status is open.", or undefined if there are no conditions.
 */
export function scopeSentence({ entity, where }: BaseEntityTool): string | undefined {
  const conditions = conditionsText(entity.table, where);
  return conditions === "" ? undefined : `Only where ${conditions}.`;
}

/** Returns the names of a result's columns. A relation has those of its children in brackets. */
export function columnNames(table: Table, paths: readonly string[]): string[] {
  const relations = new Map(groupByRelation(table, paths).map((it) => [it.toMany.path, it]));
  const columns = paths.map((path) => parsePath(table, path).toMany?.path ?? path);
  return [...new Set(columns)].map((column) => {
    const inside = relations.get(column);
    return inside
      ? `${column} (${columnNames(inside.toMany.target, inside.paths).join(", ")})`
      : column;
  });
}

export function returnsText({ table }: Entity, returns: readonly string[]): string {
  return joinList(columnNames(table, returns), "and");
}

export function notFoundHelp(siblings: readonly EntityTool[]): string | undefined {
  const search = preferredTool(siblings, "search");
  return search && `Look it up with ${search.name}.`;
}

/** Returns text such as "status to closed and closed_at to now", or an empty string. */
export function assignmentsText(entity: Entity, set: readonly Assignment[]): string {
  return joinList(
    visibleAssignments(entity, set).map(
      (it) => `${it.name} to ${"value" in it ? valuePhrase(it.value) : assignmentSourceText(it)}`,
    ),
    "and",
  );
}

export function assignmentSourceText(assignment: Assignment): string {
  if ("expression" in assignment)
    return assignment.expression.text.replace(/\s+/g, " ").replace(/(?<![:\w']):(?=\w)/g, "");
  return "claim" in assignment
    ? assignment.claim === "sub"
      ? "the caller"
      : `the caller's ${assignment.claim}`
    : "now";
}

export function visibleAssignments({ table }: Entity, set: readonly Assignment[]): Assignment[] {
  return set.filter((it) =>
    [it.name, ...("expression" in it ? it.expression.reads : [])].every(
      (path) => !hidesSomething(fieldOf(table, path)),
    ),
  );
}

function hidesSomething({ hidden, fields = {} }: SpecField): boolean {
  return hidden === true || Object.values(fields).some(hidesSomething);
}

/** Explains the returned fields that have a description or a unit, unless an argument does. */
export function legend(
  { entity, arguments: given }: EntityTool,
  paths: readonly string[],
): string | undefined {
  const explained = given.flatMap((it) =>
    "path" in it && (it.field.unit ?? it.field.description) ? [String(it.path)] : [],
  );
  const relations = groupByRelation(entity.table, paths).map(({ toMany }) => toMany.path);
  const shown = [...paths, ...relations]
    .filter((path) => !explained.includes(path))
    .map((path) => [path, fieldOf(entity.table, path)] as const);
  return legendOf(Object.fromEntries(shown), new Set(explained));
}

export function legendOf(
  fields: SpecFields,
  explained: ReadonlySet<string> = new Set(),
): string | undefined {
  const unexplained = explanationsOf(fields, "").filter(([path]) => !explained.has(path));
  const entries = [...groupBy(unexplained, ([, explanation]) => explanation)].map(
    ([explanation, alike]) => {
      const paths = alike.map(([path]) => path);
      return `${joinList(paths, "and")} (${explanation})`;
    },
  );
  return entries.length === 0 ? undefined : `Fields: ${entries.join(", ")}.`;
}

function explanationsOf(fields: SpecFields, prefix: string): [string, string][] {
  return Object.entries(fields).flatMap(
    ([name, { hidden, description, unit, fields: parts = {} }]) => {
      const explanation = description && unit ? `${description}; ${unit}` : (description ?? unit);
      const own: [string, string][] =
        explanation === undefined ? [] : [[prefix + name, explanation]];
      return hidden ? [] : [...own, ...explanationsOf(parts, `${prefix}${name}.`)];
    },
  );
}

export function asSentence(text: string): string {
  return endsSentence(text) ? text : `${text}.`;
}

export function capitalised(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}
