import { dirname, extname, resolve } from "node:path";
import { code } from "../diagnostics/diagnostic.js";
import { csv } from "../runtime/data/csv.js";
import { json, jsonLines } from "../runtime/data/json.js";
import { largestDataFile, readRecords } from "../runtime/data/records.js";
import { yaml } from "../runtime/data/yaml.js";
import type { Table } from "../runtime/store/table.js";
import { series } from "../runtime/text/wording.js";
import type { Place } from "../spec/place.js";
import type { Problems } from "../spec/problems.js";
import type { Sources } from "../spec/sources.js";

const readers = { csv, json, jsonLines, yaml };

type DataFormat = keyof typeof readers;

export interface DataSource {
  readonly file: string;
  readonly format: DataFormat;
  /** Tells apart the lists of one file. */
  readonly listStart: number | undefined;
}

const formatByExtension = new Map<string, DataFormat>([
  [".csv", "csv"],
  [".tsv", "csv"],
  [".json", "json"],
  [".jsonl", "jsonLines"],
  [".ndjson", "jsonLines"],
  [".yaml", "yaml"],
  [".yml", "yaml"],
]);

/** Reads a data file as the server will, so that its faults show now and not at the first start. */
export function checkData(
  place: Place,
  table: Table | undefined,
  sources: Sources,
  problems: Problems,
): DataSource | undefined {
  const file = resolve(dirname(place.source.file), place.text);
  const format = formatByExtension.get(extname(file).toLowerCase());
  if (!format) {
    const hint = `its name must end in ${series([...formatByExtension.keys()], "or")}`;
    return problems.report(
      "invalid-value",
      place,
      `the format of ${code(place.text)} is not known`,
      hint,
    );
  }
  const bytes = sources.read(file, largestDataFile);
  if (!(bytes instanceof Uint8Array))
    return problems.report(bytes.code, place, `${code(place.text)} ${bytes.reason}`);
  if (!table) return undefined;

  const { text, errors, warnings, listStart } = readRecords(bytes, readers[format], table);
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
  return { file, format, listStart };
}
