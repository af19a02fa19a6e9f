import { createReadStream } from "node:fs";
import { StartError } from "../common/errors.js";
import { dataEncodingAdvice, decoderFor } from "../data/decode.js";

const batchCharacters = 250_000;
/** A quote that never closes would otherwise make the rest of the file one row. */
const maxRowLength = 16 * 2 ** 20;

export interface TextFile {
  readonly path: string;
  /** What messages call it. */
  readonly name: string;
  /** Undefined for UTF-8. */
  readonly encoding: string | undefined;
}

export interface Batch {
  readonly text: string;
  /** How many of the file's lines come before it. */
  readonly skipped: number;
  readonly bytesRead: number;
  readonly isLast: boolean;
}

/** Yields whole rows, a few thousand at a time. An empty file gives one empty batch. */
export async function* batchesOf(file: TextFile, isCsv: boolean): AsyncGenerator<Batch> {
  let [lines, skipped, size, bytesRead]: [string[], number, number, number] = [[], 0, 0, 0];
  let [isInQuotes, rowLine, rowLength] = [false, 1, 0];
  const batch = (isLast: boolean): Batch => {
    const text = lines.length > 0 ? `${lines.join("\n")}\n` : "";
    return { text, skipped, bytesRead, isLast };
  };
  for await (const chunk of linesOf(file)) {
    bytesRead = chunk.bytesRead;
    for (const line of chunk.lines) {
      if (size >= batchCharacters && !isInQuotes) {
        yield batch(false);
        [lines, skipped, size] = [[], skipped + lines.length, 0];
      }
      lines.push(line);
      size += line.length + 1;
      if (!isInQuotes) [rowLine, rowLength] = [skipped + lines.length, 0];
      if (isCsv && line.includes('"')) isInQuotes = endsInQuotes(line, isInQuotes);
      if ((rowLength += line.length + 1) > maxRowLength)
        throw new StartError(
          `${file.name}:${rowLine}: a quote opens in this row and does not close within ${maxRowLength / 2 ** 20} MB; write a quote inside a value as ""`,
        );
    }
  }
  yield batch(true);
}

async function* linesOf({
  path,
  name,
  encoding,
}: TextFile): AsyncGenerator<{ lines: string[]; bytesRead: number }> {
  const stream = createReadStream(path);
  const chunks: AsyncIterable<Buffer> = stream;
  let decoder: ReturnType<typeof decoderFor> | undefined;
  let [rest, count] = ["", 0];
  const refuse = (line: number, message = dataEncodingAdvice("--encoding", encoding)) =>
    new StartError(`${name}:${count + line}: ${message}`);
  const linesIn = (bytes?: Buffer): string[] => {
    let text: string;
    try {
      text = decoder?.decode(bytes, { stream: bytes !== undefined }) ?? "";
    } catch {
      // The first character may be the second half of one, and so seem invalid.
      const lenient = decoderFor(Buffer.alloc(0), decoder?.encoding, false).decode(bytes);
      const before = rest + lenient.replace(/^\ufffd+/, " ").replace(/\ufffd.*/s, "");
      throw refuse(before.split(/\r\n?|\n/).length);
    }
    // A carriage return at the end may be followed by the next chunk's line feed.
    const lines = (rest + text).split(bytes ? /\r\n|\r(?!$)|\n/ : /\r\n?|\n/);
    if (text.includes("\0"))
      throw refuse(
        lines.findIndex((it) => it.includes("\0")) + 1,
        dataEncodingAdvice("--encoding", encoding, "\0"),
      );
    rest = lines.pop() ?? "";
    count += lines.length;
    if (rest.length > maxRowLength)
      throw refuse(1, `this line is longer than ${maxRowLength / 2 ** 20} MB`);
    return bytes || rest === "" ? lines : [...lines, rest];
  };
  for await (const bytes of chunks) {
    decoder ??= decoderFor(bytes, encoding, true);
    yield { lines: linesIn(bytes), bytesRead: stream.bytesRead };
  }
  yield { lines: linesIn(), bytesRead: stream.bytesRead };
}

/** A quote opens a value only at the start of a cell. */
function endsInQuotes(line: string, startsInQuotes: boolean): boolean {
  const closed = (startsInQuotes ? `"${line}` : line)
    .replaceAll('""', "")
    .replace(/(^|[,;\t|]) *"[^"]*"/g, "$1");
  return /(?:^|[,;\t|]) *"/.test(closed);
}
