import { listCost } from "../cost/tool-list.js";
import { code, type Diagnostic, type Location } from "../diagnostics/diagnostic.js";
import { covers, unusedIgnores } from "../diagnostics/ignores.js";
import { changeRules, type Impact } from "../diagnostics/rules.js";
import { type Change, impactOf } from "../diff/change.js";
import { changesBetween } from "../diff/compare.js";
import { readDocument, type SurfaceDocument } from "../diff/document.js";
import { originOf } from "../diff/origins.js";
import { placeOf } from "../diff/places.js";
import { withNewNames } from "../diff/renames.js";
import type { Server } from "../model/model.js";
import { surfaceDocument } from "../surface/document.js";
import type { Surface } from "../surface/surface.js";
import type { Base } from "./base.js";
import { lossesSince } from "./losses.js";

export interface ClassifiedChange extends Change {
  readonly impact: Impact;
  readonly location: Location | undefined;
  /** The location's name on the entity, if the change is in a part of one of the entity's tools. */
  readonly origin: string | undefined;
  /** The reason that `lint.ignore` gives. */
  readonly accepted: string | undefined;
}

export interface ServerDiff {
  readonly name: string;
  readonly status: "new" | "removed" | "changed" | "unchanged";
  readonly changes: readonly ClassifiedChange[];
  /** The token counts of the tool list, as a model sees it. */
  readonly tokens: { readonly before: number; readonly after: number };
  /** The data that migrations added since the base would drop. */
  readonly losses: readonly Diagnostic[];
  readonly notes: readonly string[];
}

export interface Diff {
  readonly servers: readonly ServerDiff[];
  readonly unusedIgnores: readonly Diagnostic[];
}

export function documentOf(server: Server, surface: Surface): SurfaceDocument {
  const document = surfaceDocument(server, surface);
  return readDocument(JSON.stringify(document), `the surface of ${code(server.name)}`);
}

function tokensOf(document: SurfaceDocument | undefined): number {
  return document ? listCost(document.listed ?? document.tools).shown : 0;
}

/**
 * `isWholeProject` means that these are all of the project's servers, so a missing one has been
 * removed.
 */
export function diff(
  surfaces: ReadonlyMap<Server, Surface>,
  base: Base,
  isWholeProject: boolean,
): Diff {
  const servers = [...surfaces.keys()];
  const removed = [...base.surfaces.values()]
    .filter(({ server: { name } }) => isWholeProject && !servers.some((it) => it.name === name))
    .map((it) => removedServer(it, servers));
  const compared = [...surfaces]
    .filter(([{ name }]) => base.commit ?? base.surfaces.has(name))
    .map(([server, surface]) => ({ server, result: diffOf(server, surface, base) }));
  return {
    servers: [...compared.map(({ result }) => result), ...removed],
    unusedIgnores: compared.flatMap(({ server, result }) =>
      unusedIgnores(
        server.lint.ignore ?? [],
        changeRules,
        [result, ...removed].flatMap(({ changes }) => changes),
        (index, key) => server.place.at("lint", "ignore", index, key).location,
      ),
    ),
  };
}

/** `own` is the server that changed. It is absent if the server was removed. */
function classify(change: Change, servers: readonly Server[], own?: Server): ClassifiedChange {
  const traced = { ...change, origin: own && originOf(change, own) };
  const ignore = servers.flatMap(({ lint }) => lint.ignore ?? []).find((it) => covers(it, traced));
  const location = own && placeOf(change, own).location;
  return { ...traced, impact: impactOf(change), location, accepted: ignore?.reason };
}

function diffOf(server: Server, surface: Surface, base: Base): ServerDiff {
  const [before, after] = [base.surfaces.get(server.name), documentOf(server, surface)];
  const losses = lossesSince(base, server);
  const changes = [
    ...losses.map(({ at, location }) => ({
      ...classify(
        { rule: "data-loss", on: "field", at, message: "a migration drops stored values" },
        [server],
      ),
      location,
    })),
    ...(before ? changesBetween(withNewNames(before, server), after) : []).map((it) =>
      classify(it, [server], server),
    ),
  ];
  const notes = [
    before &&
      !before.details &&
      "The base's surface.json has no details, so table columns, filters, toolsets and the limits of decimals are not compared.",
    before?.details &&
      !before.details.fields &&
      "The base's surface.json is of format 1, so `hidden`, `readOnly`, `jwt` and a `roles` that names every role are not compared. Compare with a commit, which has the spec too.",
    changes.some(({ impact }) => impact === "breaking") &&
      base.commit?.isAhead &&
      "The base has commits that this branch lacks, and what they add shows as removed. Merge it first.",
  ];
  return {
    name: server.name,
    status: before ? (changes.length > 0 ? "changed" : "unchanged") : "new",
    changes,
    tokens: { before: tokensOf(before), after: tokensOf(after) },
    losses,
    notes: notes.filter((it) => typeof it === "string"),
  };
}

/** A removed server has no spec, so any other spec may accept its removal. */
function removedServer(before: SurfaceDocument, servers: readonly Server[]): ServerDiff {
  const { name } = before.server;
  const message = "the server is removed or renamed";
  return {
    name,
    status: "removed",
    changes: [classify({ rule: "server-removed", on: "server", at: name, message }, servers)],
    tokens: { before: tokensOf(before), after: 0 },
    losses: [],
    notes: [],
  };
}
