import { dirname, join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { snakeCase } from "change-case";
import { keptTables } from "../database/migration/changes.js";
import { digestOf, snapshotText } from "../database/migration/snapshot.js";
import { isUntouched } from "../database/migration/values.js";
import type { EngineName } from "../engines/index.js";
import { databasesAmong } from "../engines/storages.js";
import { indexedTable } from "../model/indexes.js";
import type { Server } from "../model/model.js";
import { choicesCheck } from "../runtime/schema/choices.js";
import { type Column, layoutOf } from "../runtime/schema/layout.js";
import type { Migration } from "../runtime/schema/migrations.js";
import type { Problems } from "../spec/problems.js";
import type { Sources } from "../spec/sources.js";
import { reviewDataFiles } from "./data-files.js";
import { type Allowed, reviewDifference } from "./losses.js";
import { tablesAfter } from "./next-snapshot.js";
import { allPairs, type ColumnPair, type Difference, differenceFrom } from "./pairs.js";
import { readPast } from "./past.js";

export interface History {
  /** For each of the spec's engines, with the one that is due. */
  readonly migrations: ReadonlyMap<EngineName, readonly Migration[]>;
  /** By absolute path: the migrations that are due, and the snapshots after them. */
  readonly due: ReadonlyMap<string, string>;
}

/** Reads a server's migrations, and plans the next where the stored shape has changed. */
export function historyOf(
  server: Server,
  allowed: Allowed,
  sources: Sources,
  problems: Problems,
): History {
  const layouts = new Map(
    server.entities.map((entity) => [entity, layoutOf(indexedTable(server, entity))]),
  );
  const migrations = new Map<EngineName, Migration[]>();
  const due = new Map(reviewDataFiles(server, layouts, { allowed, sources, problems }));
  const engines = server.storage.isManaged ? databasesAmong(server.storage.types) : [];
  for (const { name: engine, migrations: planner } of engines) {
    const folder = join(dirname(server.file), "migrations", server.name, engine);
    const past = readPast(folder, planner, sources, problems);
    if (!past || (server.entities.length === 0 && !past.snapshot)) continue;
    migrations.set(engine, past.migrations);

    const used = new Set<string>();
    const noting: Allowed = {
      includes: (target) => allowed.includes(target) && Boolean(used.add(target)),
    };
    const difference = differenceFrom(past.snapshot?.tables ?? {}, layouts, noting);
    reviewDifference(difference, server.place, { allowed: noting, problems });
    const sql = problems.failed ? "" : scriptOf(planner.plan(difference), difference, used);
    const name = `${String(past.migrations.length + 1).padStart(4, "0")}_${past.snapshot ? summaryOf(difference) : "create"}`;
    if (sql !== "") {
      past.migrations.push({ name, sql });
      due.set(join(folder, `${name}.sql`), sql);
    }
    const snapshot = {
      after: sql === "" ? (past.snapshot?.after ?? "") : name,
      tables: tablesAfter(difference, planner.hasDefault),
    };
    if (!past.snapshot || digestOf(past.snapshot) !== digestOf(snapshot))
      due.set(join(folder, "snapshot.json"), snapshotText(snapshot));
  }
  return { migrations, due };
}

/** `diff` reads the comments that name what is dropped. */
function scriptOf(
  statements: readonly string[],
  difference: Difference,
  dropped: ReadonlySet<string>,
): string {
  const mayStrand = difference.tables
    .flatMap(allPairs)
    .some(({ stranded }) => stranded === "refused");
  const parts = [
    ...statements.map((statement) => `${statement};\n`),
    ...(mayStrand ? [`${choicesCheck}\n`] : []),
  ];
  return parts.length === 0
    ? ""
    : [...dropped].map((target) => `-- allow-drop: ${target}\n`).join("") + parts.join("\n");
}

/** A few words for the file's name. */
function summaryOf(difference: Difference): string {
  const changes = [
    ...difference.tables.flatMap(({ old, entity }) => (old ? [] : [`add ${entity.name}`])),
    ...Object.keys(difference.dropped).map((name) => `drop ${name}`),
    ...keptTables(difference).flatMap(({ entity, pairs, dropped, old, next }) => [
      ...(old.name === next.name ? [] : [`rename ${entity.name}`]),
      ...Object.keys(dropped).map((name) => `drop ${entity.name} ${name}`),
      ...pairs.flatMap((it) =>
        isUnchanged(it) ? [] : [`${it.old ? "change" : "add"} ${entity.name} ${it.name}`],
      ),
    ]),
  ];
  return (
    snakeCase(changes[0] ?? "change indexes").slice(0, 50) + (changes.length > 1 ? "_and_more" : "")
  );
}

function isUnchanged(pair: ColumnPair): boolean {
  const outline = ({ name, optional, increment, references }: Column) => [
    name,
    optional,
    increment,
    references,
  ];
  const { old, next } = pair;
  const strands = [pair, ...allPairs(pair.parts)].some(({ stranded }) => stranded);
  return (
    old !== undefined &&
    isUntouched(pair) &&
    !strands &&
    isDeepStrictEqual(outline(old), outline(next))
  );
}
