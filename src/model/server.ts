import { dirname, resolve } from "node:path";
import { code } from "../diagnostics/diagnostic.js";
import { defaultCallsPerMinute } from "../runtime/access/limits.js";
import { loadParser, type Parser } from "../runtime/sql/parser.js";
import { isZoneName } from "../runtime/sql/values/zone.js";
import { nearest } from "../runtime/text/nearest.js";
import { isObject } from "../runtime/values/json.js";
import type { Spec } from "../spec/load.js";
import type { Problems } from "../spec/problems.js";
import type { Sources } from "../spec/sources.js";
import { resolveAccess, resolveRoles } from "./access.js";
import { resolveApis } from "./apis.js";
import { resolveAuth } from "./auth.js";
import { checkDataRules } from "./data-rules.js";
import { checkDataReferences } from "./data.js";
import { computedSpecsOf, defaultSummary, resolveEntity } from "./entity.js";
import { checkTimeFormats, setClocks } from "./field-times.js";
import { resolveMembers } from "./members.js";
import type { Entity, EntityTable, Server } from "./model.js";
import { isValidName, NameRegistry } from "./names.js";
import { readableFields } from "./paths.js";
import { resolvePrompt } from "./prompts.js";
import { checkReferences, createReferenceResolver } from "./references.js";
import { resolveResources } from "./resources.js";
import { resolveRules } from "./rules.js";
import { selectedPaths, withChildSummaries } from "./selection.js";
import { settingOf } from "./setting.js";
import { isManaged, resolveStorage } from "./storage.js";
import { toolsOfKind, traitsOf } from "./tools/kinds.js";
import { resolveTools } from "./tools/resolve.js";
import type { Tool } from "./tools/tool.js";
import { roleViewOf } from "./views.js";

/** Returns what `resolveServer` needs to read a spec's SQL. Most have none, and it is slow to load. */
export async function parserFor({ tools, entities }: Spec): Promise<Parser | undefined> {
  const hasSql =
    tools.some(
      ({ value: { report, set = {} } }) =>
        report !== undefined || Object.values(set).some((it) => isObject(it) && "expression" in it),
    ) ||
    entities.some(({ value }) => value.checks ?? Object.keys(computedSpecsOf(value)).length > 0);
  return hasSql ? loadParser() : undefined;
}

/** If `problems` has errors afterwards, the result holds only the valid part of the spec. */
export function resolveServer(
  spec: Spec,
  sources: Sources,
  problems: Problems,
  parse?: Parser,
): Server {
  const { top, place } = spec;
  isValidName("server", top.name, place.at("name"), problems);
  const byName = new Map<string, Entity>();
  const resolveReference = createReferenceResolver(spec.entities, byName, problems);
  const declared = distinct(
    spec.entities.flatMap(
      (it) => resolveEntity(it, resolveReference, isManaged(spec), sources, problems) ?? [],
    ),
    problems,
  );
  for (const entity of declared) byName.set(entity.name, entity);
  const timeZone = timeZoneOf(spec, problems);
  setClocks(declared, timeZone);
  resolveMembers(spec.entities, { entities: declared, timeZone, parse, problems });
  // Summaries and rules may cross references, so they are resolved after all entities are.
  for (const { name, value } of spec.entities) {
    const entity = byName.get(name);
    if (entity) resolveRules(entity, value, { timeZone, parse, problems });
    if (entity && value.access)
      Object.assign(entity.table, { access: resolveAccess(entity, value.access, problems) });
  }
  const entities = withSummaries(declared, spec, problems);
  checkReferences(entities, problems);
  checkDataReferences(entities, problems);
  checkDataRules(entities, timeZone, problems);
  const apis = resolveApis(spec, problems);
  const toolContext = { entities, apis, format: top.format ?? "table", timeZone, parse, problems };
  const tools = resolveTools(spec, toolContext);
  const storage = resolveStorage(spec, entities, tools, problems);
  checkTimeFormats(entities, storage, problems);
  const resources = resolveResources(spec.resources, toolContext, sources);
  const prompts = spec.prompts.flatMap(
    (it) => resolvePrompt(it, { entities, resources }, problems) ?? [],
  );
  const [toolsets, handlers] = [
    toolsetsOf(spec, tools, problems),
    handlersOf(spec, tools, problems),
  ];
  if (tools.length + resources.length + prompts.length === 0 && !problems.failed) {
    problems.report(
      "no-tools",
      place.at("name"),
      "the server offers nothing",
      "add an entity under `entities`",
    );
  }
  const roles = resolveRoles(spec, problems);
  const auth = resolveAuth(spec, entities, roles, problems);
  const fullView = { entities, tools, resources };
  const hasViews = !problems.failed && entities.some(({ table }) => table.access);
  return {
    file: place.source.file,
    place,
    name: top.name,
    version: top.version === undefined ? "1.0.0" : place.at("version").text,
    title: top.title,
    description: top.description?.trim(),
    instructions: top.instructions?.trim(),
    storage,
    timeZone,
    limits: {
      resultChars: top.limits?.resultChars ?? 40_000,
      timeoutMs: top.limits?.timeoutMs ?? 30_000,
      callsPerMinute: top.limits?.callsPerMinute ?? defaultCallsPerMinute,
    },
    auth,
    audit:
      typeof top.audit === "object"
        ? { file: settingOf(top.audit.file) }
        : top.audit
          ? {}
          : undefined,
    roles,
    views: new Map(
      roles.map((role) => [
        role,
        hasViews ? roleViewOf(role, spec, fullView, toolContext) : fullView,
      ]),
    ),
    handlers,
    budget: top.budget ?? {},
    lint: top.lint ?? {},
    apis,
    discovery: top.discovery ?? "list",
    entities,
    tools,
    toolsets,
    resources,
    prompts,
  };
}

function withSummaries(entities: readonly Entity[], spec: Spec, problems: Problems): Entity[] {
  const written = new Map(spec.entities.map(({ name, value }) => [name, value.summary]));
  const own = new Map(
    entities.map(({ name, table, place }) => {
      const summary = written.get(name) ?? defaultSummary(readableFields(table));
      return [table, selectedPaths(table, summary, place.at("summary"), problems)];
    }),
  );
  const summaryOf = (table: EntityTable) => own.get(table) ?? [];
  return entities.map((it) => ({
    ...it,
    summary: withChildSummaries(it.table, summaryOf(it.table), summaryOf),
  }));
}

function timeZoneOf({ top: { timeZone = "UTC" }, place }: Spec, problems: Problems): string {
  if (isZoneName(timeZone)) return timeZone;
  const [near] = nearest(timeZone, Intl.supportedValuesOf("timeZone"));
  problems.report(
    "invalid-value",
    place.at("timeZone"),
    `${code(timeZone)} is not the name of a time zone`,
    near === undefined
      ? "write `UTC`, or a place such as `Europe/Oslo`"
      : `did you mean ${code(near)}?`,
  );
  return "UTC";
}

function distinct(entities: Entity[], problems: Problems): Entity[] {
  const names = new NameRegistry(problems);
  return entities.filter(({ name, place, plural, table }) => {
    const isFree =
      names.claim(
        `name ${table.entity}`,
        place.key,
        `two entities are called ${code(table.entity)} in tool names`,
        "rename one",
      ) &&
      names.claim(
        `plural ${plural}`,
        place.at("plural").key,
        `two entities have the plural ${code(plural)}`,
        "give one another `plural`",
      ) &&
      names.claim(
        `table ${table.name.toLowerCase()}`,
        place.at("table").key,
        `two entities are stored in the table ${code(table.name)}`,
        "give one another `table`",
      );
    return isFree || problems.markBroken(name);
  });
}

function toolsetsOf(
  { top, place }: Spec,
  tools: readonly Tool[],
  problems: Problems,
): Map<string, Tool[]> {
  const sets = Object.entries(top.toolsets ?? {}).map(([name, members]) => {
    const here = place.at("toolsets", name);
    isValidName("toolset", name, here.key, problems);
    for (const [index, member] of members.entries())
      problems.find(here.at(index), "tool", member, tools);
    const companions = toolsOfKind(tools, "explore").flatMap((it) =>
      members.includes(it.name) ? (it.describedBy ?? []) : [],
    );
    return [name, tools.filter((it) => [...members, ...companions].includes(it.name))] as const;
  });
  return new Map(sets);
}

function handlersOf(
  { top, place }: Spec,
  tools: readonly Tool[],
  problems: Problems,
): string | undefined {
  const path =
    top.handlers ??
    (tools.some((tool) => traitsOf(tool).hasHandler) ? `${top.name}.handlers.ts` : undefined);
  if (path === undefined) return undefined;
  if (!/\.m?ts$/.test(path) || /[#?%]/.test(path)) {
    problems.report(
      "invalid-value",
      place.at("handlers"),
      "the handlers module is a .ts or .mts file, without #, ? or % in its path",
    );
  }
  return resolve(dirname(place.source.file), path);
}
