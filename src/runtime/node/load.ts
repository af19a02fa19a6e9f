import { statSync } from "node:fs";
import { extname } from "node:path";
import { messageOf, StartError } from "../common/errors.js";
import { log } from "../common/log.js";
import { explainMissing } from "../common/optional-package.js";
import { contentOf } from "../data/content.js";
import { encodingNamed, knownEncodings, positionAt } from "../data/decode.js";
import { checkRecords, type DataRead } from "../data/records.js";
import {
  otherWorkbookAdvice,
  splitSheet,
  withSheet,
  workbookExtensions,
} from "../data/workbook/address.js";
import { type RawStore, storeBatch, storeInBulk } from "../store/bulk.js";
import type { Table } from "../values/table.js";
import { readBytes } from "./data-file.js";
import { checkedParts, type LongFile, type Part, throwFindings } from "./parts.js";
import { ProgressBar } from "./progress-bar.js";

const formats = new Map<string, LongFile["format"] | "workbook">([
  [".csv", "csv"],
  [".tsv", "csv"],
  [".jsonl", "jsonLines"],
  [".ndjson", "jsonLines"],
  ...workbookExtensions.map((it) => [it, "workbook"] as const),
]);

const maxWarnings = 20;

/**
 * Adds a file's records in one transaction, and returns how many. Only a workbook is held in memory
 * whole.
 */
export async function loadFile(
  store: RawStore,
  table: Table,
  given: string,
  label?: string,
): Promise<number> {
  const { path, sheet } = splitSheet(given);
  const format = formats.get(extname(path).toLowerCase());
  if (!format) {
    const advice = otherWorkbookAdvice(path.replace(/#.*/s, ""));
    throw new StartError(
      advice ? `${given}: ${advice}.` : "load reads .csv, .tsv, .jsonl, .ndjson and .xlsx files.",
    );
  }
  const encoding = encodingNamed(label ?? "utf-8");
  if (encoding === undefined)
    throw new StartError(`"${label}" is not an encoding; ${knownEncodings}.`);
  if (format === "workbook" && label !== undefined)
    throw new StartError("A workbook states its own encoding. Leave out --encoding.");
  const size = statSync(path, { throwIfNoEntry: false })?.size;
  if (size === undefined) throw new StartError(`There is no file ${path}.`);
  const parts =
    format === "workbook"
      ? checkedSheet(path, sheet, table)
      : checkedParts({ path, name: path, encoding, format }, table);
  const [bar, warned] = [new ProgressBar(size), new Set<string>()];
  let count = 0;
  try {
    await storeInBulk(store, [table], async (transaction) => {
      for await (const { read, lineOf, bytesRead } of parts) {
        const place = (offset: number) => `${withSheet(path, read.sheet)}:${lineOf(offset)}`;
        for (const { at, message } of read.warnings) {
          if (warned.has(message) || warned.size >= maxWarnings) continue;
          warned.add(message);
          log.warn(`${place(at.start)}: ${message}`);
        }
        const locationOf = (index: number) => place(read.starts[index] ?? 0);
        await storeBatch(transaction, table, read.records, locationOf, store.timeZone);
        bar.show(bytesRead, (count += read.records.length));
      }
    });
  } catch (error) {
    throw new StartError(`Nothing was loaded.\n${messageOf(error)}`, { cause: error });
  } finally {
    bar.end();
  }
  return count;
}

async function* checkedSheet(
  path: string,
  sheet: string | undefined,
  table: Table,
): AsyncGenerator<Part & { readonly read: DataRead }> {
  const bytes = readBytes(path);
  const { workbookSheet } = await import("../data/workbook/reader.js").catch(
    explainMissing("saxen", "Reading a workbook"),
  );
  const content = contentOf(bytes, workbookSheet(sheet));
  const read = checkRecords(content, table);
  const lineOf = (offset: number) => positionAt(content.text, offset).line;
  const part = { content, read, lineOf, bytesRead: bytes.length };
  throwFindings(withSheet(path, content.sheet), part, read.errors);
  yield part;
}
