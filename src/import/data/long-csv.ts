import { basename, parse } from "node:path";
import { CannotRunError } from "../../diagnostics/diagnostic.js";
import { asciiSnakeCase } from "../../naming/words.js";
import { StartError } from "../../runtime/common/errors.js";
import { textContent } from "../../runtime/data/content.js";
import { csvPart, isFilled } from "../../runtime/data/csv.js";
import { batchesOf } from "../../runtime/node/batches.js";
import { checkedParts, type LongFile, partsOf, throwFindings } from "../../runtime/node/parts.js";
import { uniqueKeyOf } from "../../runtime/values/compare.js";
import type { Span } from "../../runtime/values/data-node.js";
import type { Table } from "../../runtime/values/table.js";
import { type Collection, csvCollection, tableOfTexts } from "./collections.js";
import { ColumnProfile } from "./column-profile.js";
import { Duplicates } from "./duplicates.js";
import { refuseOtherContent } from "./file.js";
import { findHeader } from "./header.js";
import { DataText } from "./text.js";

/** Each candidate for the key takes temporary disk space for all of its values. */
const maxCandidates = 4;

/** A CSV file that is read in parts, because it is too large to hold. */
export class LongCsv {
  readonly #file: LongFile;

  constructor(path: string, encoding: string | undefined) {
    this.#file = { path, name: basename(path), encoding, format: "csv" };
  }

  /** Returns the first rows, and each later row that could change the type of a column. */
  sample(omissions: string[]): Promise<Collection> {
    return withCliErrors(async () => {
      const start = await this.#start();
      const names = findHeader(start).cells.filter(isFilled);
      const table = tableOfTexts(names.map(({ text }) => text));
      const columns = new Map<string, ColumnProfile>();
      const rows: SampledRow[] = [];
      let [length, isFirst] = [start.text.length, true];
      for await (const part of partsOf(this.#file, table)) {
        const { content, lineOf } = part;
        const { records } = content.parse(table, (at, message) =>
          throwFindings(start.name, part, [{ at, message }]),
        );
        for (const record of records) {
          const informative = (record.kind === "mapping" ? record.entries : []).filter(
            ({ key, value }) => {
              if (!columns.has(key.text))
                columns.set(key.text, new ColumnProfile(asciiSnakeCase(key.text)));
              return columns.get(key.text)?.isNew(value);
            },
          );
          if (isFirst || informative.length === 0) continue;
          // A slice would keep its whole part in memory.
          const text = structuredClone(content.text.slice(record.start, record.end + 1));
          rows.push({ text, start: length, line: lineOf(record.start) });
          length += text.length;
        }
        isFirst = false;
      }
      const sample = new Sample(start, rows);
      const content = textContent(sample.text, csvPart({ headerLength: undefined, isLast: false }));
      return csvCollection(sample, content, parse(start.name).name, omissions);
    });
  }

  /** Checks every record as `load` will, and returns the first candidate that is unique in all. */
  verify(table: Table, candidates: readonly string[][]): Promise<string[] | undefined> {
    return withCliErrors(async () => {
      const [keys, duplicates] = [candidates.slice(0, maxCandidates), new Duplicates()];
      try {
        for await (const { read } of checkedParts(this.#file, table))
          await duplicates.add(
            keys.map((key) => read.records.map((it) => uniqueKeyOf(table.fields, key, it) ?? "")),
          );
        const repeating = await duplicates.repeating();
        return keys.find((_, at) => !repeating.has(at));
      } finally {
        await duplicates.close();
      }
    });
  }

  async #start(): Promise<DataText> {
    const batches = batchesOf(this.#file, true);
    const { value: first } = await batches.next();
    await batches.return(undefined);
    const start = new DataText(this.#file.name, first?.text ?? "");
    refuseOtherContent(start, "csv");
    return start;
  }
}

interface SampledRow {
  readonly text: string;
  /** Its offset in the sample, and its line in the file. */
  readonly start: number;
  readonly line: number;
}

class Sample extends DataText {
  override readonly isSample = true;
  readonly #rows: readonly SampledRow[];

  constructor({ name, text }: DataText, rows: readonly SampledRow[]) {
    super(name, text + rows.map((it) => it.text).join(""));
    this.#rows = rows;
  }

  override lineOf(at: Pick<Span, "start">): number {
    const row = this.#rows.filter(({ start }) => start <= at.start).at(-1);
    return super.lineOf(at) + (row ? row.line - super.lineOf(row) : 0);
  }
}

async function withCliErrors<Result>(work: () => Promise<Result>): Promise<Result> {
  try {
    return await work();
  } catch (error) {
    if (!(error instanceof StartError)) throw error;
    throw new CannotRunError(error.message.replace(/\n.*/s, ""));
  }
}
