import { existsSync, readFileSync, realpathSync, statSync } from "node:fs";
import { StartError } from "../common/errors.js";
import { positionAt } from "../data/decode.js";
import { idFileOf, parseIdLists } from "../data/id-lists.js";
import { maxDataFileBytes, readRecords } from "../data/records.js";
import { withSheet } from "../data/workbook/address.js";
import type { Content, Finding, Reader } from "../values/data-node.js";
import type { DataFile } from "../values/table.js";

/** `path` is relative to the project root. */
export function dataFile(path: string, reader: Reader): DataFile {
  return {
    path,
    reader,
    load(table) {
      const bytes = readBytes(this.path);
      // Records that `file` storage has served keep their ids in any other storage.
      const idFile = idFileOf(realpathSync(this.path));
      const ids = existsSync(idFile)
        ? parseIdLists(readFileSync(idFile, "utf8"), idFile)
        : undefined;
      const read = readRecords(bytes, reader, table, { ids });
      throwDataErrors(this.path, read, read.errors);
      return read.records;
    },
  };
}

export function readBytes(path: string): Buffer {
  if (statSync(path).size > maxDataFileBytes)
    throw new StartError(`${path} is larger than ${maxDataFileBytes / 2 ** 20} MB`);
  return readFileSync(path);
}

export function throwDataErrors(
  path: string,
  { text, sheet }: Pick<Content, "text" | "sheet">,
  errors: readonly Finding[],
): void {
  const lines = errors.map(
    ({ at, message }) => `${withSheet(path, sheet)}:${positionAt(text, at.start).line}: ${message}`,
  );
  if (lines.length > 0) throw new StartError(`its data did not load.\n${lines.join("\n")}`);
}
