import { code } from "../../diagnostics/diagnostic.js";
import { discoveryNames } from "../../runtime/discovery/declarations.js";
import { series } from "../../runtime/text/wording.js";
import type { Declared, Spec } from "../../spec/load.js";
import type { Problems } from "../../spec/problems.js";
import {
  commonToolKeys,
  type EntityKind,
  entityKinds,
  keysOfKind,
  type ToolKind,
  toolKinds,
  type ToolSpec,
} from "../../spec/tool-schema.js";
import type { Entity, Server } from "../model.js";
import { isValidName, NameRegister } from "../names.js";
import { ifHidden, resolvePaths } from "../paths.js";
import { resolveAggregate } from "./aggregate.js";
import { resolveWhere } from "./conditions.js";
import { resolveCreate } from "./create.js";
import { resolveCustom } from "./custom.js";
import { resolveDelete } from "./delete.js";
import { resolveExamples } from "./examples.js";
import { resolveGet } from "./get.js";
import { resolveHttp } from "./http.js";
import { resolveSearch } from "./search.js";
import { resolveSql } from "./sql.js";
import { type Base, isWriter, type Resolving, type Tool } from "./tool.js";
import { hasChangeableFields, resolveUpdate } from "./update.js";

const resolvers: Record<EntityKind, (resolving: Resolving) => Tool | undefined> = {
  get: resolveGet,
  search: resolveSearch,
  create: resolveCreate,
  update: resolveUpdate,
  delete: resolveDelete,
  aggregate: resolveAggregate,
};

/** Derived tools by entity, then named ones. One that replaces a derived tool takes its place. */
export function resolveTools(
  spec: Spec,
  entities: readonly Entity[],
  apis: Server["apis"],
  problems: Problems,
): Tool[] {
  const byName = new Map(entities.map((entity) => [entity.name, entity]));
  const derived = spec.entities.flatMap(({ name, value: { tools } }) => {
    const entity = byName.get(name);
    return entity ? derivedKinds(entity, tools).map((kind) => derivedTool(entity, kind)) : [];
  });
  const declarations = new Map(
    [...derived, ...spec.tools].map((declared) => [declared.name, declared]),
  );
  for (const name of spec.top.discovery === "on_demand" ? Object.values(discoveryNames) : []) {
    const rival = declarations.get(name);
    if (rival)
      problems.clash(
        rival.place.key,
        spec.place.at("discovery"),
        `on-demand discovery has a tool called ${code(name)}`,
        "rename this one",
      );
  }
  return [...declarations.values()].flatMap(
    (declared) => resolveTool(declared, byName, apis, spec.top.format ?? "table", problems) ?? [],
  );
}

function derivedKinds(entity: Entity, tools: "crud" | EntityKind[] | undefined): EntityKind[] {
  if (tools === undefined) return entity.table.key.length > 0 ? ["get", "search"] : ["search"];
  const isWanted = (kind: EntityKind) =>
    tools === "crud"
      ? kind !== "aggregate" && (kind !== "update" || hasChangeableFields(entity))
      : tools.includes(kind);
  return entityKinds.filter(isWanted);
}

function derivedTool({ name, plural, table, place }: Entity, kind: EntityKind): Declared<ToolSpec> {
  // A scalar place has nothing inside it, so all findings about the tool point at this one word.
  return {
    name: `${kind}_${kind === "search" || kind === "aggregate" ? plural : table.entity}`,
    value: { [kind]: name },
    place: place.key,
  };
}

function resolveTool(
  declared: Declared<ToolSpec>,
  entities: Map<string, Entity>,
  apis: Server["apis"],
  format: Resolving["format"],
  problems: Problems,
): Tool | undefined {
  const { name, value: spec, place } = declared;
  const kind = isValidName("tool", name, place.key, problems)
    ? kindOf(declared, problems)
    : undefined;
  if (!kind) return problems.markBroken(name);
  const before = problems.diagnostics.length;
  const base: Base = {
    name,
    place,
    title: spec.title,
    description: spec.description?.trim(),
    deprecated: spec.deprecated ?? false,
    confirm: spec.confirm ?? false,
    roles: spec.roles,
    examples: [],
  };
  const tool =
    kind === "custom"
      ? resolveCustom(base, spec, problems)
      : kind === "sql"
        ? resolveSql(base, spec, format, problems)
        : kind === "http"
          ? resolveHttp(base, spec, format, apis, problems)
          : resolveOnEntity(kind, base, spec, entities, format, problems);
  if (!tool) return problems.markBroken(name);
  if (tool.confirm && !isWriter(tool))
    problems.report(
      "invalid-tool",
      place.at("confirm").key,
      `${code(name)} writes nothing, so there is nothing to confirm`,
    );
  const names = new NameRegister(problems);
  for (const { name: argument, field } of tool.arguments) {
    const hint =
      "filters" in tool
        ? "name the filters yourself, under the tool's `filters`"
        : "rename the field; `column` keeps its stored name";
    names.claim(
      argument,
      field.place.key,
      `${code(name)} would have two arguments called ${code(argument)}`,
      hint,
    );
  }
  // Against a tool that has lost an argument or a field, a sound example would seem wrong.
  const isWhole =
    problems.diagnostics.length === before && (!tool.entity || hasAllFields(tool.entity));
  return isWhole ? { ...tool, examples: resolveExamples(tool, spec, problems) } : tool;
}

function hasAllFields({ place, table }: Entity): boolean {
  const written = place.at("fields").node;
  return written.kind === "mapping" && written.entries.every(({ key }) => key.text in table.fields);
}

function resolveOnEntity(
  kind: EntityKind,
  base: Base,
  spec: ToolSpec,
  entities: Map<string, Entity>,
  format: Resolving["format"],
  problems: Problems,
): Tool | undefined {
  const { name, place } = base;
  const entity = entities.get(spec[kind] ?? "");
  if (!entity)
    return problems.unknown(place.at(kind), "entity", spec[kind] ?? "", [...entities.keys()]);
  const { key, fields } = entity.table;
  if (key.length === 0 && kind !== "search" && kind !== "aggregate") {
    return problems.report(
      "invalid-tool",
      place.at(kind),
      `${code(entity.name)} has no key, so it cannot have the tool ${code(name)}`,
      "an entity with `key: []` can only be searched and aggregated",
    );
  }
  const returns =
    spec.returns && resolvePaths(fields, spec.returns, place.at("returns"), problems, ifHidden);
  const where = resolveWhere(fields, spec.where ?? {}, place.at("where"), problems);
  return resolvers[kind]({ common: { ...base, entity, returns, where }, spec, format, problems });
}

function kindOf(
  { name, value: spec, place }: Declared<ToolSpec>,
  problems: Problems,
): ToolKind | undefined {
  const [kind, second] = toolKinds.filter((it) => spec[it] !== undefined);
  if (!kind) {
    return problems.report(
      "missing-key",
      place.key,
      `${code(name)} does not say what it does`,
      `give it one of ${series(entityKinds.map(code), "or")} with an entity, \`sql\`, \`http\`, or \`custom: true\``,
    );
  }
  if (second)
    return problems.report(
      "invalid-tool",
      place.at(second).key,
      `a tool cannot be both ${code(kind)} and ${code(second)}`,
      "make two tools",
    );
  const allowed: string[] = [kind, ...commonToolKeys, ...keysOfKind[kind]];
  const misplaced = Object.keys(spec).filter((key) => !allowed.includes(key));
  for (const key of misplaced) {
    problems.report(
      "unknown-key",
      place.at(key).key,
      `${code(key)} does not apply to a ${kind} tool`,
      `it takes ${series(keysOfKind[kind].map(code), "and")}`,
    );
  }
  return misplaced.length === 0 ? kind : undefined;
}
