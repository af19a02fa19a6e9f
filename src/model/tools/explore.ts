import { code } from "../../diagnostics/diagnostic.js";
import { EntityExplorer } from "../../runtime/explore/explorer.js";
import { schemaOf } from "../../runtime/sql/schema.js";
import type { Entity } from "../model.js";
import { tablesOf } from "./tables.js";
import type { EntityRead, ExploreTool, ResolveContext } from "./tool.js";
import { computedResult, noPaths, noUserCode, type StandaloneKindDefinition } from "./traits.js";

const defaultMaxRows = 100;

export const exploreKind: StandaloneKindDefinition<ExploreTool> = {
  options: ["limit"],
  usage: "explore: all",
  resolve: resolveExplore,
  forReader: exploreForReader,
  traits: ({ entities }) => ({
    ...noPaths,
    ...noUserCode,
    ...computedResult(() => ({}), "table"),
    reads: entities.map(wholeRead),
    writes: false,
  }),
};

const wholeReads = new WeakMap<Entity, EntityRead>();

function wholeRead(entity: Entity): EntityRead {
  const read = wholeReads.get(entity) ?? {
    entity,
    paths: schemaOf(tablesOf([entity])).flatMap(({ columns }) => columns.map(({ name }) => name)),
  };
  wholeReads.set(entity, read);
  return read;
}

export function exploreForReader(
  tool: ExploreTool,
  readable: readonly Entity[],
): ExploreTool | undefined {
  const names = new Set(tool.entities.map(({ name }) => name));
  const entities = readable.filter(({ name }) => names.has(name));
  return entities.length > 0 ? { ...tool, entities } : undefined;
}

/** Returns what the generated server makes of the tool. */
export function explorerOf({
  entities,
  timeZone,
  maxRows,
  describedBy,
}: ExploreTool): EntityExplorer {
  const descriptions = entities.flatMap(({ plural, description }) =>
    description === undefined ? [] : [[plural, description]],
  );
  return new EntityExplorer({
    tables: tablesOf(entities),
    ...(descriptions.length > 0 && { descriptions: Object.fromEntries(descriptions) }),
    timeZone,
    maxRows,
    ...(describedBy !== undefined && { describedBy }),
  });
}

function resolveExplore(context: ResolveContext): ExploreTool | undefined {
  const { base, spec, entities: all, timeZone, problems } = context;
  const { name, place } = base;
  const { explore = "all", limit = {}, listed = true } = spec;
  const named =
    explore === "all"
      ? all
      : explore.map((it, at) => problems.find(place.at("explore", at), "entity", it, all));
  if (named.length === 0 && !problems.failed)
    problems.report(
      "invalid-tool",
      place.at("explore"),
      `${code(name)} has nothing to explore`,
      "add an entity under `entities`",
    );
  if (limit.default !== undefined)
    problems.report(
      "unknown-key",
      place.at("limit", "default").key,
      "`default` does not apply to an explore tool, as a query has its own limit",
      "write `max`",
    );
  const entities = all.filter((it) => named.includes(it));
  if (entities.length === 0) return undefined;
  return {
    ...base,
    kind: "explore",
    isListed: listed,
    arguments: [{ name: "sql", field: { type: "string", place } }],
    claimed: [],
    output: undefined,
    entities,
    exploresAll: explore === "all",
    timeZone,
    maxRows: limit.max ?? defaultMaxRows,
    describedBy: undefined,
  };
}
