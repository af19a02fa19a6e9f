import { readFileSync, statSync } from "node:fs";
import { resolve } from "node:path";
import { StartError } from "../errors.js";
import type { Table } from "../store/table.js";
import { positionAt } from "./decode.js";
import type { Reader } from "./node.js";
import { largestDataFile, readRecords } from "./records.js";

/** A table's first records. `path` starts at the project root. */
export function dataFile(path: string, reader: Reader): NonNullable<Table["data"]> {
  return {
    load(root, table) {
      const file = resolve(root, path);
      if (statSync(file).size > largestDataFile) {
        throw new StartError(`${path} is larger than ${largestDataFile / 2 ** 20} MB`);
      }
      const { text, records, errors } = readRecords(readFileSync(file), reader, table);
      const lines = errors.map(
        ({ at, message }) => `${path}:${positionAt(text, at.start).line}: ${message}`,
      );
      if (lines.length > 0) throw new StartError(`its data did not load.\n${lines.join("\n")}`);
      // Records that bring their own key go first, so that the database hands out none of those.
      const hasKey = (record: (typeof records)[number]) =>
        table.key.every((name) => name in record);
      return [...records.filter(hasKey), ...records.filter((record) => !hasKey(record))];
    },
  };
}
