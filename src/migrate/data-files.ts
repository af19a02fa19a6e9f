import { dirname, join } from "node:path";
import { digestOf, snapshotText } from "../database/migration/snapshot.js";
import { code } from "../diagnostics/diagnostic.js";
import { databasesAmong, keepsDataFiles } from "../engines/storages.js";
import type { Entity, Server, SpecFields } from "../model/model.js";
import type { FormerFields } from "../runtime/schema/former-names.js";
import type { Layout } from "../runtime/schema/layout.js";
import type { Problems } from "../spec/problems.js";
import type { Sources } from "../spec/sources.js";
import { tablesAfter } from "./next-snapshot.js";
import { type AllowedDrops, differenceFrom } from "./pairs.js";
import { readSnapshot } from "./read-migrations.js";

// No migration rewrites a data file. If the files are a storage's only copy, a change that would
// give their values another meaning is refused.

interface ReviewContext {
  readonly allowed: AllowedDrops;
  readonly sources: Sources;
  readonly problems: Problems;
}

/** Returns the snapshot to write, if any, with its path. Only files with references need one. */
export function reviewDataFiles(
  server: Server,
  layouts: ReadonlyMap<Entity, Layout>,
  { allowed, sources, problems }: ReviewContext,
): [string, string][] {
  const { types, isManaged } = server.storage;
  const isWritable = keepsDataFiles(types);
  const hasNoDatabase = databasesAmong(types).length === 0;
  if (!isManaged || !(isWritable || hasNoDatabase)) return [];
  const withData = server.entities.filter(({ data }) => data);
  for (const { name, place, renamedFrom, table, data } of withData) {
    rejectRenames(table.fields, data?.read.former ?? {}, isWritable, problems);
    if (hasNoDatabase && renamedFrom !== name && withData.some((it) => it.name === renamedFrom))
      problems.report(
        "impossible-change",
        place.at("renamedFrom"),
        `${code(name)} has the records of its \`data\`, so those of ${code(renamedFrom ?? "")} cannot move to it`,
        "give it that file as its `data`, and remove `renamedFrom`",
      );
  }

  const file = join(dirname(server.file), "migrations", server.name, "data", "snapshot.json");
  const previous = readSnapshot(file, sources, problems);
  const hasReferences = withData.some(({ table }) =>
    Object.values(table.fields).some(({ ref }) => ref),
  );
  if (previous === undefined || (previous === "none" && !hasReferences)) return [];
  const difference = differenceFrom(previous === "none" ? {} : previous.tables, layouts);
  for (const { entity, pairs } of difference.tables) {
    for (const { name, field, isRetargeted } of pairs) {
      const target = `${entity.name}.${name}`;
      if (!isRetargeted || !entity.data?.read.records.some((record) => name in record)) continue;
      // Read-only files are maintained by the spec's author, who can confirm that they are up to
      // date.
      if (!isWritable && allowed.includes(target)) continue;
      const remedy = isWritable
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
  return previous !== "none" && digestOf(previous) === digestOf(next)
    ? []
    : [[file, snapshotText(next)]];
}

/**
 * A read-only file may keep an old name, but a file that is written to would end up with both
 * names.
 */
function rejectRenames(
  fields: SpecFields,
  former: FormerFields,
  isWritable: boolean,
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
      (isWritable && own?.name !== undefined) ||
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
        (values.includes(it) || (isWritable && Object.hasOwn(own?.values ?? {}, it))),
    );
    if (old !== undefined)
      problems.report(
        "impossible-change",
        place.at("renamedValues").key,
        `${code(old)} cannot be renamed in the data file, as no migration changes a file`,
        "replace it there, and remove `renamedValues`",
      );
    rejectRenames(parts, own?.parts ?? {}, isWritable, problems);
  }
}
