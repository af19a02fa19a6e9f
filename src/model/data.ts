import { dirname, extname, resolve } from "node:path";
import { code } from "../diagnostics/diagnostic.js";
import { messageOf } from "../runtime/common/errors.js";
import { contentOf, inEncoding } from "../runtime/data/content.js";
import { csv } from "../runtime/data/csv.js";
import { encodingNamed, knownEncodings } from "../runtime/data/decode.js";
import { idFileOf, type IdLists, parseIdLists } from "../runtime/data/id-lists.js";
import { json, jsonLines } from "../runtime/data/json.js";
import { maxDataFileBytes } from "../runtime/data/records.js";
import {
  otherWorkbookAdvice,
  splitSheet,
  withSheet,
  workbookExtensions,
} from "../runtime/data/workbook/address.js";
import { workbookSheet } from "../runtime/data/workbook/reader.js";
import { yaml } from "../runtime/data/yaml.js";
import { quote, joinList } from "../runtime/text/wording.js";
import { uniqueKeyOf } from "../runtime/values/compare.js";
import type { Reader } from "../runtime/values/data-node.js";
import { nounOf } from "../runtime/values/table.js";
import type { Place } from "../spec/place.js";
import type { Problems } from "../spec/problems.js";
import type { EntitySpec } from "../spec/schema.js";
import { type Sources, readTextFile } from "../spec/sources.js";
import type { Entity, EntityTable } from "./model.js";
import { readRenamedRecords, type RenamedRead } from "./renames.js";

export const readers = { csv, json, jsonLines, yaml };

export type DataFormat = keyof typeof readers | "workbook";

export interface DataSource {
  readonly file: string;
  readonly format: DataFormat;
  /** The sheet that the spec names, if the file is a workbook. */
  readonly sheet: string | undefined;
  /** Undefined for UTF-8. */
  readonly encoding: string | undefined;
  readonly reader: Reader;
  /** The offset of the list of records, which tells apart several lists in one file. */
  readonly listStart: number | undefined;
  readonly read: Pick<RenamedRead, "text" | "sheet" | "records" | "starts" | "former">;
}

export const formatByExtension = new Map<string, DataFormat>([
  [".csv", "csv"],
  [".tsv", "csv"],
  [".json", "json"],
  [".jsonl", "jsonLines"],
  [".ndjson", "jsonLines"],
  [".yaml", "yaml"],
  [".yml", "yaml"],
  ...workbookExtensions.map((it) => [it, "workbook"] as const),
]);

/** Whether `file` storage can write to such a file. */
export function isWritable({ format, encoding }: Pick<DataSource, "format" | "encoding">): boolean {
  return (format === "json" || format === "jsonLines") && encoding === undefined;
}

/** Returns where a diagnostic about a place in a data file's text points. */
export function locationIn(
  { file, read }: Pick<DataSource, "file" | "read">,
  start: number,
  end = start,
) {
  return { file: withSheet(file, read.sheet), excerpt: { text: read.text, start, end } };
}

function readerOf(format: DataFormat, sheet?: string, encoding?: string): Reader {
  if (format === "workbook") return workbookSheet(sheet);
  return encoding === undefined ? readers[format] : inEncoding(encoding, readers[format]);
}

/** Reads a data file as the server will, so that its errors show now and not at the first start. */
export function checkData(
  entity: Place,
  { data, encoding: label }: Pick<EntitySpec, "data" | "encoding">,
  table: EntityTable | undefined,
  sources: Sources,
  problems: Problems,
): DataSource | undefined {
  const refuseEncoding = (message: string, hint: string) =>
    problems.report("invalid-value", entity.at("encoding"), message, hint);
  if (data === undefined)
    return label === undefined
      ? undefined
      : refuseEncoding(
          "`encoding` is that of the entity's `data` file, and it has none",
          "give `--encoding` to `load` instead",
        );
  const place = entity.at("data");
  const { path, sheet } = splitSheet(place.text);
  const file = resolve(dirname(place.source.file), path);
  const format = formatByExtension.get(extname(file).toLowerCase());
  if (!format) {
    const hint =
      otherWorkbookAdvice(path.replace(/#.*/s, "")) ??
      `its name must end in ${joinList([...formatByExtension.keys()], "or")}`;
    return problems.report(
      "invalid-value",
      place,
      `the format of ${code(place.text)} is not known`,
      hint,
    );
  }
  const named = encodingNamed(label ?? "utf-8");
  if (named === undefined)
    return refuseEncoding(`${code(label ?? "")} is not an encoding`, knownEncodings);
  if (format === "workbook" && label !== undefined)
    return refuseEncoding("a workbook states its own encoding", "remove `encoding`");
  const encoding = named === "utf-8" ? undefined : named;
  const bytes = sources.read(file, maxDataFileBytes);
  if (!(bytes instanceof Uint8Array))
    return problems.report(bytes.code, place, `${code(path)} ${bytes.reason}`);
  if (!table) return undefined;

  // Records that `file` storage has numbered keep those ids, which other files may refer to.
  const idText = readTextFile(sources, idFileOf(file), Infinity);
  let ids: IdLists | undefined;
  try {
    ids = idText === undefined ? undefined : parseIdLists(idText, idFileOf(path));
  } catch (error) {
    return problems.report("invalid-data", place, messageOf(error));
  }
  const reader = readerOf(format, sheet, encoding);
  const read = readRenamedRecords(contentOf(bytes, reader), table, { ids });
  const { errors, warnings, listStart } = read;
  for (const [kind, findings] of [
    ["invalid-data", errors],
    ["unused-data", warnings],
  ] as const) {
    for (const {
      at: { start, end },
      message,
    } of findings) {
      problems.add({ code: kind, location: locationIn({ file, read }, start, end), message });
    }
  }
  return { file, format, sheet, encoding, reader, listStart, read };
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
        location: locationIn(data, start),
        message,
      });
    }
  }
}
