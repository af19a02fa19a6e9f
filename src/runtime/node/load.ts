import { createReadStream, statSync } from "node:fs";
import { extname } from "node:path";
import { createInterface } from "node:readline";
import { messageOf, StartError } from "../common/errors.js";
import { log } from "../common/log.js";
import { csv, headerEnd } from "../data/csv.js";
import { positionAt } from "../data/decode.js";
import { jsonLines } from "../data/json.js";
import { readRecords } from "../data/records.js";
import { type RawStore, storeBatch, storeInBulk } from "../store/bulk.js";
import type { Table } from "../values/table.js";
import { ProgressBar } from "./progress-bar.js";

const batchCharacters = 500_000;
/** A quote that never closes would otherwise make the rest of the file one row. */
const maxBatchLength = 16 * 2 ** 20;

interface Batch {
  readonly text: string;
  /** How many of the file's lines come before it. */
  readonly skipped: number;
}

/**
 * Yields whole rows, a few thousand at a time. Invalid UTF-8 is passed through, so that it can be
 * reported.
 */
async function* batchesOf(file: string, isCsv: boolean): AsyncGenerator<Batch> {
  let [lines, skipped, size, isInQuotes]: [string[], number, number, boolean] = [[], 0, 0, false];
  for await (const line of createInterface({
    input: createReadStream(file, "latin1"),
    crlfDelay: Infinity,
  })) {
    lines.push(line);
    size += line.length + 1;
    if (isCsv) isInQuotes = endsInQuotes(line, isInQuotes);
    if (size < batchCharacters || (isInQuotes && size < maxBatchLength)) continue;
    yield { text: `${lines.join("\n")}\n`, skipped };
    [lines, skipped, size] = [[], skipped + lines.length, 0];
  }
  if (lines.length > 0 || skipped === 0)
    yield { text: lines.length > 0 ? `${lines.join("\n")}\n` : "", skipped };
}

/** A quote opens a value only at the start of a cell. */
function endsInQuotes(line: string, startsInQuotes: boolean): boolean {
  const closed = (startsInQuotes ? `"${line}` : line)
    .replaceAll('""', "")
    .replace(/(^|[,;\t|]) *"[^"]*"/g, "$1");
  return /(?:^|[,;\t|]) *"/.test(closed);
}

/** Adds a file's records in one transaction, without holding the file in memory. Returns how many. */
export async function loadFile(store: RawStore, table: Table, file: string): Promise<number> {
  const reader = { ".csv": csv, ".tsv": csv, ".jsonl": jsonLines, ".ndjson": jsonLines }[
    extname(file).toLowerCase()
  ];
  if (!reader) throw new StartError("load reads .csv, .tsv, .jsonl and .ndjson files.");
  const size = statSync(file, { throwIfNoEntry: false })?.size;
  if (size === undefined) throw new StartError(`There is no file ${file}.`);
  const bar = new ProgressBar(size);
  let [header, count, done] = ["", 0, 0];
  try {
    await storeInBulk(store, [table], async (transaction) => {
      for await (const { text, skipped } of batchesOf(file, reader === csv)) {
        const read = readRecords(Buffer.from(header + text, "latin1"), reader, table, {
          isPart: true,
        });
        const headerLines = header.split("\n").length - 1;
        const place = (offset: number) =>
          `${file}:${positionAt(read.text, offset).line + skipped - headerLines}`;
        const errors = read.errors.map(({ at, message }) => `${place(at.start)}: ${message}`);
        if (errors.length > 0) throw new StartError(errors.join("\n"));
        for (const { at, message } of skipped === 0 ? read.warnings : [])
          log.warn(`${place(at.start)}: ${message}`);
        if (skipped === 0 && reader === csv)
          header = Buffer.from(read.text.slice(0, headerEnd(read.text, table))).toString("latin1");
        const locationOf = (index: number) => place(read.starts[index] ?? 0);
        await storeBatch(transaction, table, read.records, locationOf, store.timeZone);
        bar.show((done += text.length), (count += read.records.length));
      }
    });
  } catch (error) {
    throw new StartError(`Nothing was loaded.\n${messageOf(error)}`, { cause: error });
  } finally {
    bar.end();
  }
  return count;
}
