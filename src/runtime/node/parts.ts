import { statSync } from "node:fs";
import { StartError } from "../common/errors.js";
import { textContent } from "../data/content.js";
import { csvPart, headerEnd } from "../data/csv.js";
import { positionAt } from "../data/decode.js";
import { FormatEvidence, type ValueParser } from "../data/evidence.js";
import { jsonLines } from "../data/json.js";
import { type CheckedRead, checkRecords, countRecord } from "../data/records.js";
import type { Content, Finding } from "../values/data-node.js";
import type { Table } from "../values/table.js";
import { batchesOf, type TextFile } from "./batches.js";

/** A file that is too large to hold, in a format whose records each end with a line. */
export interface LongFile extends TextFile {
  readonly format: "csv" | "jsonLines";
}

/** Some of a file's records, with its header if it has one. */
export interface Part {
  readonly content: Content;
  readonly bytesRead: number;
  /** Returns the line in the whole file of an offset in the content. */
  readonly lineOf: (offset: number) => number;
}

export async function* partsOf(file: LongFile, table: Table): AsyncGenerator<Part> {
  const isCsv = file.format === "csv";
  let header = "";
  for await (const { text, skipped, bytesRead, isLast } of batchesOf(file, isCsv)) {
    const [whole, headerLength] = [header + text, header.length];
    const shift = skipped - (header.split("\n").length - 1);
    const lineOf = (offset: number) =>
      positionAt(whole, offset).line + (offset < headerLength ? 0 : shift);
    const content = textContent(
      whole,
      isCsv ? csvPart({ headerLength: headerLength || undefined, isLast }) : jsonLines,
    );
    yield { content, bytesRead, lineOf };
    if (skipped === 0 && isCsv) header = text.slice(0, headerEnd(text, table));
  }
}

/** Yields each part's checked records, read as they would be in the whole file. Throws at an error. */
export async function* checkedParts(
  file: LongFile,
  table: Table,
): AsyncGenerator<Part & { readonly read: CheckedRead }> {
  let parser: ValueParser | undefined;
  // A second reader of a named pipe would take rows from the first.
  const canReadTwice = statSync(file.path).isFile();
  for await (const part of partsOf(file, table)) {
    let read = checkRecords(part.content, table, parser);
    // The value that shows how to read `03/04/2026` may be anywhere in the file.
    if (!parser && canReadTwice && read.evidence.hasAmbiguous)
      read = checkRecords(part.content, table, (parser = await parserOf(file, table)));
    throwFindings(file.name, part, read.errors);
    yield { ...part, read };
  }
}

export function throwFindings(name: string, { lineOf }: Part, errors: readonly Finding[]): void {
  const lines = errors.map(({ at, message }) => `${name}:${lineOf(at.start)}: ${message}`);
  if (lines.length > 0) throw new StartError(lines.join("\n"));
}

/** Errors are left to the reading itself, which reports them in order. */
async function parserOf(file: LongFile, table: Table): Promise<ValueParser> {
  const ignore = () => undefined;
  let evidence: FormatEvidence | undefined;
  for await (const { content } of partsOf(file, table)) {
    const { records, mayUseDecimalCommas = false } = content.parse(table, ignore);
    evidence ??= new FormatEvidence(mayUseDecimalCommas);
    for (const node of records)
      if (node.kind === "mapping") countRecord(table, node, evidence, 1, ignore);
  }
  return (evidence ?? new FormatEvidence(false)).parser();
}
