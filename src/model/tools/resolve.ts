import { code } from "../../diagnostics/diagnostic.js";
import { discoveryNames } from "../../runtime/discovery/names.js";
import { requestIdName } from "../../runtime/tools/call-shape.js";
import type { Declared, Spec } from "../../spec/load.js";
import {
  type EntityKind,
  entityKinds,
  isEntityKind,
  type ToolSpec,
} from "../../spec/tool-schema.js";
import type { Entity } from "../model.js";
import { isValidName, NameRegistry } from "../names.js";
import { readableFields } from "../paths.js";
import { resolveReturns } from "../selection.js";
import { resolveWhere } from "./conditions.js";
import { kindOf } from "./declared-kind.js";
import { derivedTools } from "./derived.js";
import { withDescribeTools } from "./describe.js";
import { resolveExamples } from "./examples.js";
import { resolveExpressionInputs } from "./expression.js";
import { isWriter, kinds, toolsOfKind } from "./kinds.js";
import type { BaseTool, ResolveContext, Tool } from "./tool.js";

/** What all tools of a spec are resolved with. `format` is the spec's. */
export type ToolContext = Omit<ResolveContext, "base" | "spec">;

/**
 * Returns the derived tools by entity, then the named ones. A tool that replaces a derived one
 * keeps its position.
 */
export function resolveTools(spec: Spec, context: ToolContext): Tool[] {
  const { entities, problems } = context;
  const declarations = declarationsOf(spec, entities);
  for (const name of spec.top.discovery === "on_demand" ? Object.values(discoveryNames) : []) {
    const conflicting = declarations.get(name);
    if (conflicting)
      problems.reportDuplicate(
        conflicting.place.key,
        spec.place.at("discovery"),
        `on-demand discovery has a tool called ${code(name)}`,
        "rename this one",
      );
  }
  const tools = [...declarations.values()].flatMap((it) => resolveTool(it, context) ?? []);
  return withDescribeTools(tools, toolsOfKind(tools, "explore"), problems);
}

/** Resolves only the tools that work on one entity. */
export function resolveEntityTools(spec: Spec, context: ToolContext): Tool[] {
  return [...declarationsOf(spec, context.entities).values()]
    .filter(({ value }) => entityKinds.some((kind) => value[kind] !== undefined))
    .flatMap((declared) => resolveTool(declared, context) ?? []);
}

function declarationsOf(spec: Spec, entities: readonly Entity[]): Map<string, Declared<ToolSpec>> {
  return new Map([...derivedTools(spec, entities), ...spec.tools].map((it) => [it.name, it]));
}

function resolveTool(declared: Declared<ToolSpec>, scope: ToolContext): Tool | undefined {
  const { problems } = scope;
  const { name, value: spec, place } = declared;
  const kind = isValidName("tool", name, place.key, problems)
    ? kindOf(declared, problems)
    : undefined;
  if (!kind) return problems.markBroken(name);
  const before = problems.diagnostics.length;
  const base: BaseTool = {
    name,
    place,
    title: spec.title,
    description: spec.description?.trim(),
    deprecated: spec.deprecated ?? false,
    confirm: spec.confirm ?? false,
    roles: spec.roles,
    isListed: spec.listed ?? false,
    examples: [],
    many: spec.many,
    isIdempotent: spec.idempotent ?? false,
  };
  const context = { ...scope, base, spec, format: spec.format ?? scope.format };
  const tool = isEntityKind(kind) ? resolveOnEntity(kind, context) : kinds[kind].resolve(context);
  if (!tool) return problems.markBroken(name);
  if (tool.confirm && !isWriter(tool))
    problems.report(
      "invalid-tool",
      place.at("confirm").key,
      `${code(name)} writes nothing, so there is nothing to confirm`,
    );
  if (tool.isIdempotent && !isWriter(tool))
    problems.report(
      "invalid-tool",
      place.at("idempotent").key,
      `${code(name)} writes nothing, so it is safe to repeat already`,
    );
  const names = new NameRegistry(problems);
  if (tool.isIdempotent && tool.many === undefined)
    names.claim(requestIdName, place.at("idempotent").key, "", "");
  const hint = kinds[kind].options.includes("filters")
    ? "name the filters yourself, under the tool's `filters`"
    : "rename the field; `column` keeps its stored name";
  for (const { name: argument, field } of tool.arguments) {
    names.claim(
      argument,
      field.place.key,
      `${code(name)} would have two arguments called ${code(argument)}`,
      hint,
    );
  }
  // A valid example would seem wrong if the tool has lost an argument or a field to an error.
  const isComplete =
    problems.diagnostics.length === before && (!tool.entity || hasAllFields(tool.entity));
  return isComplete ? { ...tool, examples: resolveExamples(tool, spec, problems) } : tool;
}

function hasAllFields({ place, table }: Entity): boolean {
  const written = place.at("fields").node;
  return (
    written.kind === "mapping" &&
    written.entries.every(({ key }) => key.text in readableFields(table))
  );
}

/** Resolves what all entity tools share, and leaves the rest to the kind's own resolver. */
function resolveOnEntity(kind: EntityKind, { base, ...context }: ResolveContext): Tool | undefined {
  const { spec, entities, format, problems } = context;
  const { worksOn, resolve } = kinds[kind];
  const { name, place } = base;
  const entity = problems.find(place.at(kind), "entity", spec[kind] ?? "", entities);
  if (!entity) return undefined;
  const { key } = entity.table;
  if (key.length === 0 && worksOn === "one") {
    return problems.report(
      "invalid-tool",
      place.at(kind),
      `${code(entity.name)} has no key, so it cannot have the tool ${code(name)}`,
      "an entity with `key: []` can only be searched and aggregated",
    );
  }
  const returns =
    spec.returns &&
    resolveReturns(entity, spec.returns, place.at("returns"), { entities, problems });
  const where = resolveWhere(entity.table, spec.where ?? {}, place.at("where"), problems);
  const common = { ...base, entity, returns, where, format };
  return resolve({
    ...context,
    common,
    inputs: resolveExpressionInputs({ common, spec, problems }),
  });
}
