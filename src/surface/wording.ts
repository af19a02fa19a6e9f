import type { Entity, SpecField, SpecFields } from "../model/model.js";
import { fieldOf } from "../model/paths.js";
import type { Assignment, Common, FixedCondition, Tool } from "../model/tools/tool.js";
import type { Operator } from "../runtime/store/repository.js";
import { series } from "../runtime/text/wording.js";
import type { Annotations, Declaration } from "../runtime/tools/tool.js";
import { type Json, textOf } from "../runtime/values/json.js";

/** What a kind of tool says about itself. */
export interface Wording {
  /** Most important first: the last ones go when the description is too long. */
  readonly sentences: readonly (string | false | undefined)[];
  /** By argument, what its field does not say. */
  readonly notes?: ReadonlyMap<string, string | undefined>;
  readonly annotations: Annotations;
  readonly output: Declaration["output"];
  readonly key?: readonly string[];
  readonly help?: {
    readonly not_found?: string | undefined;
    readonly conflict?: string | undefined;
  };
}

export const reads: Annotations = {
  readOnlyHint: true,
  destructiveHint: false,
  idempotentHint: true,
  openWorldHint: false,
};

export function writes(destructiveHint: boolean, idempotentHint: boolean): Annotations {
  return { readOnlyHint: false, destructiveHint, idempotentHint, openWorldHint: false };
}

export function pluralOf(entity: Entity): string {
  return entity.plural.replaceAll("_", " ");
}

/** The tool of a kind to send a model to: one that reaches every record, if there is one. */
export function sibling(tools: readonly Tool[], kind: Tool["kind"]): Tool | undefined {
  const current = tools.filter((tool) => tool.kind === kind && !tool.deprecated);
  const cost = ({ where, returns }: Tool) => 2 * where.length + (returns ? 1 : 0);
  return current.sort((a, b) => cost(a) - cost(b))[0];
}

export const relations: Record<Operator, string> = {
  eq: "is",
  ne: "is not",
  in: "is one of",
  lt: "is below",
  lte: "is at most",
  gt: "is above",
  gte: "is at least",
  contains: "contains",
  prefix: "starts with",
  missing: "is empty",
};

function spoken(value: Json): string {
  return typeof value === "string" && /^[\p{L}\d_-]+$/u.test(value) ? value : JSON.stringify(value);
}

function conditionText([path, operator, value]: FixedCondition): string {
  if (operator === "missing") return `${path} is ${value ? "empty" : "set"}`;
  return `${path} ${relations[operator]} ${Array.isArray(value) ? value.map(spoken).join(", ") : spoken(value)}`;
}

/** " whose status is open", or nothing. Conditions on hidden fields stay secret. */
export function scopeOf({ entity, where }: Common): string {
  const visible = where.filter(([path]) => !fieldOf(entity.table.fields, path).hidden);
  return visible.length === 0 ? "" : ` whose ${series(visible.map(conditionText), "and")}`;
}

export function notFoundHelp(tool: Common, siblings: readonly Tool[]): string | undefined {
  const search = sibling(siblings, "search");
  const scope = scopeOf(tool);
  const advice = [
    scope && `This tool reaches only ${pluralOf(tool.entity)}${scope}.`,
    search && `Look it up with ${search.name}.`,
  ];
  return advice.filter(Boolean).join(" ") || undefined;
}

/** "status to closed and closed_at to now", or nothing. */
export function assignmentsText({ table }: Entity, set: readonly Assignment[]): string {
  const visible = set.filter(({ name }) => !hidesSomething(fieldOf(table.fields, name)));
  return series(
    visible.map((it) => `${it.name} to ${"value" in it ? spoken(it.value) : "now"}`),
    "and",
  );
}

function hidesSomething({ hidden, fields = {} }: SpecField): boolean {
  return hidden === true || Object.values(fields).some(hidesSomething);
}

/** Explains the returned fields that have a description or a unit, unless an argument does. */
export function legend(
  { entity, arguments: given }: Tool,
  paths: readonly string[],
): string | undefined {
  const said = new Set(
    given.flatMap((it) =>
      "path" in it && (it.field.unit ?? it.field.description) ? [it.path] : [],
    ),
  );
  const shown = paths
    .filter((path) => !said.has(path))
    .map((path) => [path, fieldOf(entity.table.fields, path)] as const);
  const pathsByMeaning = new Map<string, string[]>();
  for (const [path, meaning] of meanings(Object.fromEntries(shown), "")) {
    if (!said.has(path))
      pathsByMeaning.set(meaning, [...(pathsByMeaning.get(meaning) ?? []), path]);
  }
  const entries = [...pathsByMeaning].map(
    ([meaning, names]) => `${series(names, "and")} (${meaning})`,
  );
  return entries.length === 0 ? undefined : `Fields: ${entries.join(", ")}.`;
}

function meanings(fields: SpecFields, prefix: string): [string, string][] {
  return Object.entries(fields).flatMap(
    ([name, { hidden, description, unit, fields: parts = {} }]) => {
      const meaning = description && unit ? `${description}; ${unit}` : (description ?? unit);
      const own: [string, string][] = meaning === undefined ? [] : [[prefix + name, meaning]];
      return hidden ? [] : [...own, ...meanings(parts, `${prefix}${name}.`)];
    },
  );
}

export function endsSentence(text: string): boolean {
  return /[.!?。！？]$/.test(text);
}

export function sentence(text: string): string {
  return endsSentence(text) ? text : `${text}.`;
}

export function exampleText(value: Json): string {
  return `e.g. ${textOf(value)}`;
}

export function defaultText(value: Json): string {
  return `default ${spoken(value)}`;
}

export function capitalised(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}
