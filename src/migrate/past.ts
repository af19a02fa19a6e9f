import { basename, join } from "node:path";
import { code } from "../diagnostics/diagnostic.js";
import type { Migration } from "../runtime/schema/migrations.js";
import { isObject, parseExactJson } from "../runtime/values/json.js";
import type { Problems } from "../spec/problems.js";
import { type Sources, textIn } from "../spec/sources.js";
import { type Snapshot, snapshotFormat, snapshotSchema } from "./snapshot.js";

const largestFile = 16 * 2 ** 20;

/** The migrations and the snapshot in a folder. Nothing where they are damaged. */
export function readPast(
  folder: string,
  sources: Sources,
  problems: Problems,
): { migrations: Migration[]; snapshot: Snapshot | undefined } | undefined {
  const report = (file: string, message: string, hint: string) =>
    problems.add({ code: "invalid-migration", location: { file }, message, hint });
  const textOf = (file: string) => textIn(sources, file, largestFile);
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
