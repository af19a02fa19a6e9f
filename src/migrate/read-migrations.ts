import { basename, join } from "node:path";
import type { MigrationPlanner } from "../database/engine.js";
import {
  digestOf,
  type Snapshot,
  snapshotFormat,
  snapshotSchema,
} from "../database/migration/snapshot.js";
import { code } from "../diagnostics/diagnostic.js";
import type { Migration } from "../runtime/schema/migrations.js";
import { isObject, parseExactJson } from "../runtime/values/json.js";
import type { Problems } from "../spec/problems.js";
import { type Sources, readTextFile } from "../spec/sources.js";
import { unappliedChange } from "./verify.js";

const maxFileBytes = 16 * 2 ** 20;

const damaged = [
  "the snapshot is missing or damaged",
  "restore it as it was committed with the last migration",
] as const;
const restoreSnapshotHint =
  "restore the snapshot.json of the branch whose migrations you keep, and generate again";

/** Reads the migrations and the snapshot in a folder. Returns undefined if they are damaged. */
export function readMigrations(
  folder: string,
  planner: MigrationPlanner,
  sources: Sources,
  problems: Problems,
): { migrations: Migration[]; snapshot: Snapshot | undefined } | undefined {
  const report = (file: string, message: string, hint: string) =>
    problems.add({ code: "invalid-migration", location: { file }, message, hint });
  const textOf = (file: string) => readTextFile(sources, file, maxFileBytes);
  const migrations: Migration[] = [];
  for (const file of sources.glob("*.sql", folder)) {
    const [name, sql] = [basename(file, ".sql"), textOf(file)];
    const [number, previous] = [/^(\d{4})_[\w-]+$/.exec(name)?.[1], migrations.at(-1)?.name];
    if (number === undefined || sql === undefined)
      return report(
        file,
        "this file cannot be read as a migration",
        "name it like 0002_add_email.sql, and keep it under 16 MB",
      );
    if (previous?.startsWith(number)) {
      const hint =
        "keep the one that has been applied to databases, with the snapshot.json of its branch; delete the other, and generate again";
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
  const snapshot = readSnapshot(file, sources, problems);
  if (snapshot === undefined) return undefined;
  if (snapshot === "none")
    return migrations.length === 0 ? { migrations, snapshot: undefined } : report(file, ...damaged);
  if (!migrations.some(({ name }) => name === snapshot.after))
    return report(
      file,
      `the migration ${code(snapshot.after)}, which this snapshot follows, is missing`,
      "restore it; to undo a migration, also restore the snapshot from before it",
    );
  const change = unappliedChange(snapshot, migrations, planner);
  if (change !== undefined)
    return report(
      file,
      `the snapshot has a change that no migration makes: none ${change}`,
      `${restoreSnapshotHint}; or add a migration that makes it`,
    );
  if (snapshot.digest !== undefined && snapshot.digest !== digestOf(snapshot))
    return report(
      file,
      `the snapshot is not the one that was written with ${code(snapshot.after)}: it was merged or edited`,
      restoreSnapshotHint,
    );
  return { migrations, snapshot };
}

/** Returns undefined if it is damaged. */
export function readSnapshot(
  file: string,
  sources: Sources,
  problems: Problems,
): (Snapshot & { readonly digest?: string }) | "none" | undefined {
  const text = readTextFile(sources, file, maxFileBytes);
  if (text === undefined) return "none";
  const value = parseExactJson(text);
  const { data: snapshot } = snapshotSchema.safeParse(value);
  if (snapshot) return snapshot;
  const isLater = isObject(value) && Number(value["format"]) > snapshotFormat;
  const [message, hint] = isLater
    ? ["a newer mcpgen wrote this snapshot", "upgrade mcpgen"]
    : damaged;
  return problems.add({ code: "invalid-migration", location: { file }, message, hint });
}
