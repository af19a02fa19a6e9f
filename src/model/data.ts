import { dirname, extname, resolve } from "node:path";
import { code } from "../diagnostics/diagnostic.js";
import { messageOf } from "../runtime/common/errors.js";
import { csv } from "../runtime/data/csv.js";
import { idFileOf, type IdLists, parseIdLists } from "../runtime/data/id-lists.js";
import { json, jsonLines } from "../runtime/data/json.js";
import { maxDataFileBytes } from "../runtime/data/records.js";
import { yaml } from "../runtime/data/yaml.js";
import { quote, joinList } from "../runtime/text/wording.js";
import { uniqueKeyOf } from "../runtime/values/compare.js";
import { nounOf } from "../runtime/values/table.js";
import type { Place } from "../spec/place.js";
import type { Problems } from "../spec/problems.js";
import { type Sources, readTextFile } from "../spec/sources.js";
import type { Entity, EntityTable } from "./model.js";
import { readRenamedRecords, type RenamedRead } from "./renames.js";

export const readers = { csv, json, jsonLines, yaml };

export type DataFormat = keyof typeof readers;

export interface DataSource {
  readonly file: string;
  readonly format: DataFormat;
  /** The offset of the list of records, which tells apart several lists in one file. */
  readonly listStart: number | undefined;
  readonly read: Pick<RenamedRead, "text" | "records" | "starts" | "former">;
}

export const formatByExtension = new Map<string, DataFormat>([
  [".csv", "csv"],
  [".tsv", "csv"],
  [".json", "json"],
  [".jsonl", "jsonLines"],
  [".ndjson", "jsonLines"],
  [".yaml", "yaml"],
  [".yml", "yaml"],
]);

/** Reads a data file as the server will, so that its errors show now and not at the first start. */
export function checkData(
  place: Place,
  table: EntityTable | undefined,
  sources: Sources,
  problems: Problems,
): DataSource | undefined {
  const file = resolve(dirname(place.source.file), place.text);
  const format = formatByExtension.get(extname(file).toLowerCase());
  if (!format) {
    const hint = `its name must end in ${joinList([...formatByExtension.keys()], "or")}`;
    return problems.report(
      "invalid-value",
      place,
      `the format of ${code(place.text)} is not known`,
      hint,
    );
  }
  const bytes = sources.read(file, maxDataFileBytes);
  if (!(bytes instanceof Uint8Array))
    return problems.report(bytes.code, place, `${code(place.text)} ${bytes.reason}`);
  if (!table) return undefined;

  // Records that `file` storage has numbered keep those ids, which other files may refer to.
  const idText = readTextFile(sources, idFileOf(file), Infinity);
  let ids: IdLists | undefined;
  try {
    ids = idText === undefined ? undefined : parseIdLists(idText, idFileOf(place.text));
  } catch (error) {
    return problems.report("invalid-data", place, messageOf(error));
  }
  const read = readRenamedRecords(bytes, readers[format], table, { ids });
  const { text, errors, warnings, listStart } = read;
  for (const [kind, findings] of [
    ["invalid-data", errors],
    ["unused-data", warnings],
  ] as const) {
    for (const {
      at: { start, end },
      message,
    } of findings) {
      problems.add({ code: kind, location: { file, excerpt: { text, start, end } }, message });
    }
  }
  return { file, format, listStart, read };
}

/** If both ends of a reference have a data file, checks that every referenced record exists. */
export function checkDataReferences(entities: readonly Entity[], problems: Problems): void {
  for (const { table, data } of problems.failed ? [] : entities) {
    for (const [name, { ref }] of Object.entries(table.fields)) {
      const target = entities.find((it) => it.table === ref?.table());
      if (!data || !target?.data) continue;
      const { key, fields } = target.table;
      const known = new Set(
        target.data.read.records.map((record) => uniqueKeyOf(fields, key, record)),
      );
      const index = data.read.records.findIndex(
        (record) =>
          name in record && !known.has(uniqueKeyOf(fields, key, { [key.join()]: record[name] })),
      );
      const start = data.read.starts[index];
      if (start === undefined) continue;
      const message = `${name}: no ${nounOf(target.table)} has ${key.join()} ${quote(data.read.records[index]?.[name])}`;
      problems.add({
        code: "invalid-data",
        location: { file: data.file, excerpt: { text: data.read.text, start, end: start } },
        message,
      });
    }
  }
}
