import { readFileSync, statSync } from "node:fs";
import { StartError } from "../errors.js";
import type { DataFile, Table } from "../store/table.js";
import { positionAt } from "./decode.js";
import type { Reader } from "./node.js";
import { type DataRead, largestDataFile, readRecords } from "./records.js";

/** `path` starts at the project root. */
export function dataFile(path: string, reader: Reader): DataFile {
  return {
    path,
    reader,
    load(table) {
      return soundRecords(this, readBytes(this.path), table).records;
    },
  };
}

export function readBytes(path: string): Buffer {
  if (statSync(path).size > largestDataFile)
    throw new StartError(`${path} is larger than ${largestDataFile / 2 ** 20} MB`);
  return readFileSync(path);
}

export function soundRecords(
  { path, reader }: DataFile,
  bytes: Uint8Array,
  table: Table,
): DataRead {
  const read = readRecords(bytes, reader, table);
  const lines = read.errors.map(
    ({ at, message }) => `${path}:${positionAt(read.text, at.start).line}: ${message}`,
  );
  if (lines.length > 0) throw new StartError(`its data did not load.\n${lines.join("\n")}`);
  return read;
}
