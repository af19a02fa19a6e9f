import type { Content, Reader, TextReader } from "../values/data-node.js";
import { dataEncodingAdvice, decode } from "./decode.js";

export function contentOf(bytes: Uint8Array, reader: Reader): Content {
  return "open" in reader ? reader.open(bytes) : decodedContent(bytes, reader, undefined);
}

/** Reads a text format from a file that is not UTF-8. `file` storage never writes to such a file. */
export function inEncoding(encoding: string, reader: TextReader): Reader {
  return { open: (bytes) => decodedContent(bytes, reader, encoding) };
}

export function textContent(text: string, reader: TextReader): Content {
  return text === ""
    ? unreadable("the file is empty")
    : { text, parse: (table, report) => reader(text, table, report) };
}

/** Content that has no records, and reports why. */
export function unreadable(message: string, text = "", at = { start: 0, end: 0 }): Content {
  return {
    text,
    parse(_, report) {
      report(at, message);
      return { records: [] };
    },
  };
}

function decodedContent(bytes: Uint8Array, reader: TextReader, encoding?: string): Content {
  const { text, invalidAt: start } = decode(bytes, encoding);
  return start === undefined
    ? textContent(text, reader)
    : unreadable(dataEncodingAdvice("encoding:", encoding, text[start]), text, {
        start,
        end: start + 1,
      });
}
