import { dirname, join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { snakeCase } from "change-case";
import { indexedTable } from "../model/indexes.js";
import type { Server } from "../model/model.js";
import { layoutOf } from "../runtime/schema/layout.js";
import type { Migration } from "../runtime/schema/migrations.js";
import type { Dialect } from "../runtime/store/dialect.js";
import type { Problems } from "../spec/problems.js";
import type { Sources } from "../spec/sources.js";
import { type Allowed, reviewDifference } from "./losses.js";
import { type Difference, differenceFrom, keptTables } from "./pairs.js";
import { readPast } from "./past.js";
import { postgresStatements } from "./postgres.js";
import { snapshotText } from "./snapshot.js";
import { sqliteStatements } from "./sqlite.js";

export interface History {
  /** For each of the spec's dialects, with the one that is due. */
  readonly migrations: ReadonlyMap<Dialect["name"], readonly Migration[]>;
  /** By absolute path: the migrations that are due, and the snapshots after them. */
  readonly due: ReadonlyMap<string, string>;
}

const planners = { sqlite: sqliteStatements, postgres: postgresStatements };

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
  const tables = Object.fromEntries([...layouts].map(([entity, layout]) => [entity.name, layout]));
  const [migrations, due] = [new Map<Dialect["name"], Migration[]>(), new Map<string, string>()];
  for (const dialect of server.storage.types.filter(
    (type) => type === "sqlite" || type === "postgres",
  )) {
    if (!server.storage.isManaged) break;
    const folder = join(dirname(server.file), "migrations", server.name, dialect);
    const past = readPast(folder, sources, problems);
    if (!past || (server.entities.length === 0 && !past.snapshot)) continue;
    migrations.set(dialect, past.migrations);
    if (isDeepStrictEqual(past.snapshot?.tables, tables)) continue;

    const difference = differenceFrom(past.snapshot?.tables ?? {}, layouts);
    reviewDifference(difference, server.place, { allowed, problems });
    const statements = problems.failed ? [] : planners[dialect](difference);
    const name = `${String(past.migrations.length + 1).padStart(4, "0")}_${past.snapshot ? summaryOf(difference) : "create"}`;
    if (statements.length > 0) {
      const sql = statements.map((statement) => `${statement};\n`).join("\n");
      past.migrations.push({ name, sql });
      due.set(join(folder, `${name}.sql`), sql);
    }
    due.set(
      join(folder, "snapshot.json"),
      snapshotText({ after: statements.length > 0 ? name : (past.snapshot?.after ?? ""), tables }),
    );
  }
  return { migrations, due };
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
        isDeepStrictEqual(it.old, it.next)
          ? []
          : [`${it.old ? "change" : "add"} ${entity.name} ${it.name}`],
      ),
    ]),
  ];
  return (
    snakeCase(changes[0] ?? "change indexes").slice(0, 50) + (changes.length > 1 ? "_and_more" : "")
  );
}
