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
import { type AllowedDrops, reviewDifference } from "./losses.js";
import { tablesAfter } from "./next-snapshot.js";
import { allPairs, type ColumnPair, type SchemaDifference, differenceFrom } from "./pairs.js";
import { readMigrations } from "./read-migrations.js";
import { purgeStatements, ruleLines } from "./rules.js";

export interface History {
  /** The migrations of each of the spec's engines, including the pending one. */
  readonly migrations: ReadonlyMap<EngineName, readonly Migration[]>;
  /** The new migrations and snapshots to write, by absolute path. */
  readonly pendingFiles: ReadonlyMap<string, string>;
}

/** Reads a server's migrations, and plans the next one if the stored shape has changed. */
export function historyOf(
  server: Server,
  allowed: AllowedDrops,
  sources: Sources,
  problems: Problems,
): History {
  const layouts = new Map(
    server.entities.map((entity) => [entity, layoutOf(indexedTable(server, entity))]),
  );
  const migrations = new Map<EngineName, Migration[]>();
  const pendingFiles = new Map(reviewDataFiles(server, layouts, { allowed, sources, problems }));
  const engines = server.storage.isManaged ? databasesAmong(server.storage.types) : [];
  for (const { name: engine, migrations: planner } of engines) {
    const folder = join(dirname(server.file), "migrations", server.name, engine);
    const existing = readMigrations(folder, planner, sources, problems);
    if (!existing || (server.entities.length === 0 && !existing.snapshot)) continue;
    migrations.set(engine, existing.migrations);

    const used = new Set<string>();
    const recording: AllowedDrops = {
      includes: (target) => allowed.includes(target) && Boolean(used.add(target)),
    };
    const difference = differenceFrom(existing.snapshot?.tables ?? {}, layouts, recording);
    reviewDifference(difference, server.place, { allowed: recording, problems });
    const statements = () => [...purgeStatements(difference), ...planner.plan(difference)];
    const sql = problems.failed ? "" : scriptOf(statements(), difference, used);
    const name = `${String(existing.migrations.length + 1).padStart(4, "0")}_${existing.snapshot ? summaryOf(difference) : "create"}`;
    if (sql !== "") {
      existing.migrations.push({ name, sql });
      pendingFiles.set(join(folder, `${name}.sql`), sql);
    }
    const snapshot = {
      after: sql === "" ? (existing.snapshot?.after ?? "") : name,
      tables: tablesAfter(difference, planner.hasDefault),
    };
    if (!existing.snapshot || digestOf(existing.snapshot) !== digestOf(snapshot))
      pendingFiles.set(join(folder, "snapshot.json"), snapshotText(snapshot));
  }
  return { migrations, pendingFiles };
}

/** Builds a migration's text. `diff` reads its `allow-drop` comments to learn what is dropped. */
function scriptOf(
  statements: readonly string[],
  difference: SchemaDifference,
  dropped: ReadonlySet<string>,
): string {
  const needsChoiceCheck = difference.tables
    .flatMap(allPairs)
    .some(({ invalidChoices }) => invalidChoices === "refused");
  const rules = ruleLines(difference);
  const parts = [
    ...statements.map((statement) => `${statement};\n`),
    ...(needsChoiceCheck ? [`${choicesCheck}\n`] : []),
    ...(rules.length > 0 ? [`${rules.join("\n")}\n`] : []),
  ];
  return parts.length === 0
    ? ""
    : [...dropped].map((target) => `-- allow-drop: ${target}\n`).join("") + parts.join("\n");
}

/** Summarizes the changes in a few words, for the file's name. */
function summaryOf(difference: SchemaDifference): string {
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
  const otherwise = ruleLines(difference).length > 0 ? "change rules" : "change indexes";
  return snakeCase(changes[0] ?? otherwise).slice(0, 50) + (changes.length > 1 ? "_and_more" : "");
}

function isUnchanged(pair: ColumnPair): boolean {
  const outline = ({ name, optional, increment, references }: Column) => [
    name,
    optional,
    increment,
    references,
  ];
  const { old, next } = pair;
  const hasInvalidChoices = [pair, ...allPairs(pair.parts)].some(
    ({ invalidChoices }) => invalidChoices,
  );
  return (
    old !== undefined &&
    isUntouched(pair) &&
    !hasInvalidChoices &&
    isDeepStrictEqual(outline(old), outline(next))
  );
}
