import { CannotRunError, code } from "../../diagnostics/diagnostic.js";
import type { MergeInput, Context } from "./context.js";
import type { Finding } from "./findings.js";
import { linkEntities } from "./link-entities.js";
import { inEach, type Link, type Versions } from "./links.js";
import { mergeEntities } from "./merge-entities.js";
import { mergeEntityTools } from "./merge-entity-tools.js";
import { type Merge, withNew } from "./merge-fields.js";
import { keepOurs, mergeOptions, mergeValue } from "./merge-options.js";
import { mergeQueryTool, mergeRequests, mergeToolsets } from "./merge-requests.js";
import { withGrants } from "./released-requests.js";
import { entriesOf, keysOf, type Tree, treeOf, valueIn } from "./tree.js";

export interface Merged {
  readonly spec: Tree;
  readonly findings: readonly Finding[];
  readonly notes: readonly string[];
  /** The labels of what the user removed and the source no longer has. */
  readonly absent: readonly string[];
  /** The names of the entities, fields, relations and tools that were removed. */
  readonly removed: readonly string[];
  /** Whether the spec and the source have anything in common. */
  readonly isRelated: boolean;
}

/**
 * Applies what changed from `base` to `theirs` to `ours`. It also adjusts `theirs`, to be the next
 * merge's base.
 */
export async function mergeSpecs(specs: Versions<Tree>, given: MergeInput): Promise<Merged> {
  const { ours } = specs;
  const hasKey = (section: string, key: string) =>
    entriesOf(ours[section]).some(([, it]) => valueIn(it, key) !== undefined);
  const context: Context = {
    ...given,
    findings: [],
    notes: [],
    matched: new Set(),
    stillAbsent: new Set(given.absent),
    hasRoles: hasKey("entities", "access") || hasKey("tools", "roles"),
  };
  const merge: Merge = { ...context, entities: await linkEntities(specs, context) };
  const entities = mergeEntities(ours["entities"], merge);
  const apis = apiNames(specs);
  const sections = inEach((it) => treeOf(specs[it]["tools"]));
  const requests = await mergeRequests(sections, apis, merge);
  const links = [
    ...mergeQueryTool(sections, merge),
    ...mergeEntityTools(sections, merge),
    ...requests,
  ];
  const unmatched = given.add.find((it) => !context.matched.has(it));
  if (unmatched !== undefined)
    throw new CannotRunError(
      `nothing in the source matches ${code(`--add ${unmatched}`)}`,
      "name a table, an operation, or a column as `table.column`",
    );

  const byName = new Map(links.filter((it) => it.status !== "out").map((it) => [it.name, it]));
  const kept = keysOf(sections.ours).filter((it) => byName.get(it)?.status !== "gone");
  const tools = Object.fromEntries(
    withNew(kept, links).map((it) => [it, byName.get(it)?.merged?.written ?? sections.ours[it]]),
  );
  const section = (merged: Tree) => (it: Versions<unknown>) =>
    keysOf(merged).length > 0 ? merged : keysOf(it.ours).length > 0 ? undefined : it.ours;
  const withApis = (spec: Tree) => ({
    ...spec,
    apis:
      spec["apis"] &&
      Object.fromEntries(entriesOf(spec["apis"]).map(([name, it]) => [apis.get(name) ?? name, it])),
  });
  const theirs = withApis(specs.theirs);
  const spec = mergeOptions(
    { base: given.hasBase ? withApis(specs.base) : theirs, ours, theirs },
    [],
    merge,
    {
      entities: section(entities),
      tools: section(tools),
      toolsets: (it) => (requests.length > 0 ? mergeToolsets(it, requests, merge) : it.ours),
      apis: (it) =>
        given.hasBase ? mergeValue(it, ["apis"], merge) : withGrants(it.ours, it.theirs),
      storage: (it) => mergeStorage(it, merge),
      // A few more tools must not change how callers find them all.
      discovery: keepOurs,
    },
  );
  const all = [...merge.entities, ...links].flatMap(withDescendants);
  return {
    spec,
    findings: context.findings,
    notes: context.notes,
    absent: [...context.stillAbsent].sort(),
    removed: all.filter(({ status }) => status === "gone").map(({ name }) => name),
    isRelated: [...merge.entities.flatMap(({ parts }) => parts), ...requests].some(
      (it) => (it.ours ?? it.base) && it.theirs,
    ),
  };
}

function withDescendants(link: Link): Link[] {
  return [link, ...[...link.parts, ...link.relations].flatMap(withDescendants)];
}

/** Returns the user's name for an API that they renamed. */
function apiNames({ base, ours }: Versions<Tree>): Map<unknown, string> {
  const [before, now] = [keysOf(base["apis"]), keysOf(ours["apis"])];
  const [old, ...others] = before.filter((it) => !now.includes(it));
  const [name, ...rest] = now.filter((it) => !before.includes(it));
  return new Map(old && name && others.length + rest.length === 0 ? [[old, name]] : []);
}

/** The server is never pointed at other records, unless its own file has gone. */
function mergeStorage(values: Versions<unknown>, merge: Merge): unknown {
  const { ours } = values;
  // Records that were written to a database would be abandoned there.
  if (merge.isData) return ours === "file" ? mergeValue(values, ["storage"], merge) : ours;
  if (keysOf(ours).length === 0) return ours;
  return mergeOptions(
    inEach((it) => treeOf(values[it])),
    ["storage"],
    merge,
    { path: (it) => (merge.isMoved ? (it.theirs ?? it.ours) : it.ours) },
  );
}
