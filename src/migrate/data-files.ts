import { dirname, join } from "node:path";
import { digestOf, snapshotText } from "../database/migration/snapshot.js";
import { code } from "../diagnostics/diagnostic.js";
import { databasesAmong, keepsDataFiles } from "../engines/storages.js";
import type { Entity, Server, SpecFields } from "../model/model.js";
import type { FormerFields } from "../runtime/schema/former.js";
import type { Layout } from "../runtime/schema/layout.js";
import type { Problems } from "../spec/problems.js";
import type { Sources } from "../spec/sources.js";
import { tablesAfter } from "./next-snapshot.js";
import { type Allowed, differenceFrom } from "./pairs.js";
import { readSnapshot } from "./past.js";

// No migration rewrites a data file. Where the files are all that a storage has, a change that would give
// their values another meaning is refused.

interface Review {
  readonly allowed: Allowed;
  readonly sources: Sources;
  readonly problems: Problems;
}

/** Returns the snapshot that is due, by its path. Only files with references need one. */
export function reviewDataFiles(
  server: Server,
  layouts: ReadonlyMap<Entity, Layout>,
  { allowed, sources, problems }: Review,
): [string, string][] {
  const { types, isManaged } = server.storage;
  const isLive = keepsDataFiles(types);
  const isAlone = databasesAmong(types).length === 0;
  if (!isManaged || !(isLive || isAlone)) return [];
  const filed = server.entities.filter(({ data }) => data);
  for (const { name, place, renamedFrom, table, data } of filed) {
    refuseMoves(table.fields, data?.read.former ?? {}, isLive, problems);
    if (isAlone && renamedFrom !== name && filed.some((it) => it.name === renamedFrom))
      problems.report(
        "impossible-change",
        place.at("renamedFrom"),
        `${code(name)} has the records of its \`data\`, so those of ${code(renamedFrom ?? "")} cannot move to it`,
        "give it that file as its `data`, and remove `renamedFrom`",
      );
  }

  const file = join(dirname(server.file), "migrations", server.name, "data", "snapshot.json");
  const past = readSnapshot(file, sources, problems);
  const hasReferences = filed.some(({ table }) =>
    Object.values(table.fields).some(({ ref }) => ref),
  );
  if (past === undefined || (past === "none" && !hasReferences)) return [];
  const difference = differenceFrom(past === "none" ? {} : past.tables, layouts);
  for (const { entity, pairs } of difference.tables) {
    for (const { name, field, isRetargeted } of pairs) {
      const target = `${entity.name}.${name}`;
      if (!isRetargeted || !entity.data?.read.records.some((record) => name in record)) continue;
      // Files that are only read are written by the spec's author, who can say that they are up to date.
      if (!isLive && allowed.includes(target)) continue;
      const remedy = isLive
        ? "give the field a new name, or take its values out of the file"
        : `correct the file, and run \`mcpgen generate --allow-drop ${target}\``;
      problems.report(
        "destructive-change",
        field.place.key,
        `${code(target)} refers to another entity now, so the values in its data file would mean other records`,
        `if that entity was renamed, give it \`renamedFrom\`; otherwise ${remedy}`,
      );
    }
  }
  const next = { after: "", tables: tablesAfter(difference, () => false) };
  return past !== "none" && digestOf(past) === digestOf(next) ? [] : [[file, snapshotText(next)]];
}

/** A file that is only read may keep an old name. One that is written to would get both. */
function refuseMoves(
  fields: SpecFields,
  former: FormerFields,
  isLive: boolean,
  problems: Problems,
): void {
  const isSwapped = (
    name: string,
    at = fields[name]?.renamedFrom,
    steps = Object.keys(fields).length,
  ): boolean =>
    at !== undefined &&
    steps > 0 &&
    (at === name || isSwapped(name, fields[at]?.renamedFrom ?? "", steps - 1));
  for (const [
    name,
    { place, renamedFrom = name, column, values = [], renamedValues = {}, fields: parts = {} },
  ] of Object.entries(fields)) {
    const own = Object.hasOwn(former, name) ? former[name] : undefined;
    if (
      (isLive && own?.name !== undefined) ||
      (renamedFrom !== name && column === undefined && isSwapped(name))
    )
      problems.report(
        "impossible-change",
        place.at("renamedFrom"),
        `the data file has the values of ${code(name)} under ${code(renamedFrom)}, and no migration changes a file`,
        `give ${code(name)} \`column: ${renamedFrom}\`; or rename the property in the file, and remove \`renamedFrom\``,
      );
    const old = Object.keys(renamedValues).find(
      (it) =>
        renamedValues[it] !== it &&
        (values.includes(it) || (isLive && Object.hasOwn(own?.values ?? {}, it))),
    );
    if (old !== undefined)
      problems.report(
        "impossible-change",
        place.at("renamedValues").key,
        `${code(old)} cannot be renamed in the data file, as no migration changes a file`,
        "replace it there, and remove `renamedValues`",
      );
    refuseMoves(parts, own?.parts ?? {}, isLive, problems);
  }
}
