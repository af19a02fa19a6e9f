import { basename, dirname, join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { snakeCase } from "change-case";
import type { Code } from "../diagnostics/codes.js";
import { code } from "../diagnostics/diagnostic.js";
import { indexedTable } from "../model/indexes.js";
import type { Server } from "../model/model.js";
import { decode } from "../runtime/data/decode.js";
import { layoutOf } from "../runtime/schema/layout.js";
import type { Migration } from "../runtime/schema/migrations.js";
import type { Dialect } from "../runtime/store/database.js";
import { isObject, parseExactJson } from "../runtime/values/json.js";
import type { Problems } from "../spec/problems.js";
import type { Sources } from "../spec/sources.js";
import { reviewDifference } from "./losses.js";
import { type Difference, differenceFrom, keptTables } from "./pairs.js";
import { postgresStatements } from "./postgres.js";
import { type Snapshot, snapshotFormat, snapshotSchema, snapshotText } from "./snapshot.js";
import { sqliteStatements } from "./sqlite.js";

export interface History {
  /** For each of the spec's dialects, with the one that is due. */
  readonly migrations: ReadonlyMap<Dialect["name"], readonly Migration[]>;
  /** By absolute path: the migrations that are due, and the snapshots after them. */
  readonly due: ReadonlyMap<string, string>;
}

const planners = { sqlite: sqliteStatements, postgres: postgresStatements };
const largestFile = 16 * 2 ** 20;

/** Reads a server's migrations, and plans the next where the stored shape has changed. */
export function historyOf(
  server: Server,
  allowed: readonly string[],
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

function readPast(
  folder: string,
  sources: Sources,
  problems: Problems,
): { migrations: Migration[]; snapshot: Snapshot | undefined } | undefined {
  const report = (file: string, message: string, hint: string, kind: Code = "invalid-migration") =>
    problems.add({ code: kind, location: { file }, message, hint });
  const textOf = (file: string) => {
    const bytes = sources.read(file, largestFile);
    return bytes instanceof Uint8Array ? decode(bytes).text : undefined;
  };
  const migrations: Migration[] = [];
  for (const file of sources.glob("*.sql", folder)) {
    const [name, sql] = [basename(file, ".sql"), textOf(file)];
    const [number, previous] = [/^(\d{4})_[\w-]+$/.exec(name)?.[1], migrations.at(-1)?.name];
    if (number === undefined || sql === undefined)
      return report(
        file,
        "this is not a migration that can be read",
        "name it like 0002_add_email.sql, and keep it under 16 MB",
      );
    if (previous?.startsWith(number)) {
      const hint =
        "keep the one that databases have had, with the snapshot.json of its branch; delete the other, and generate again";
      return report(
        file,
        `${code(previous)} has the same number, as happens when two branches each add a migration`,
        hint,
      );
    }
    if (Number(number) !== migrations.length + 1)
      return report(
        file,
        `the migration before it, number ${migrations.length + 1}, is missing`,
        "restore it",
      );
    migrations.push({ name, sql });
  }

  const file = join(folder, "snapshot.json");
  const text = textOf(file);
  if (text === undefined && migrations.length === 0) return { migrations, snapshot: undefined };
  const value = parseExactJson(text ?? "");
  const { data: snapshot } = snapshotSchema.safeParse(value);
  if (isObject(value) && Number(value["format"]) > snapshotFormat)
    return report(file, "a later mcpgen wrote this snapshot", "upgrade mcpgen");
  if (!snapshot)
    return report(
      file,
      "the snapshot is missing or damaged",
      "restore it as it was committed with the last migration",
    );
  if (migrations.some(({ name }) => name === snapshot.after)) return { migrations, snapshot };
  return report(
    file,
    `the migration ${code(snapshot.after)}, which this snapshot follows, is missing`,
    "restore it; to take a migration back, also restore the snapshot from before it",
  );
}
