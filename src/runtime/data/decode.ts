import { getBOMEncoding, TextDecoder } from "@exodus/bytes/encoding.js";

export interface Decoded {
  /** The text, with `\n` for every line ending. */
  readonly text: string;
  /** The offset of the first byte that is not valid text. */
  readonly invalidAt?: number;
}

export const encodingAdvice = "the file is not UTF-8 text; save it with the encoding UTF-8";

export function decode(bytes: Uint8Array): Decoded {
  const read = (fatal: boolean) =>
    new TextDecoder(getBOMEncoding(bytes) ?? "utf-8", { fatal })
      .decode(bytes)
      .replace(/\r\n?/g, "\n");
  try {
    const text = read(true);
    return text.includes("\0") ? { text, invalidAt: text.indexOf("\0") } : { text };
  } catch {
    const text = read(false);
    return { text, invalidAt: text.indexOf("\ufffd") };
  }
}

/** Returns the line and column of an offset, both counted from 1. */
export function positionAt(text: string, offset: number): { line: number; column: number } {
  let line = 1;
  let lineStart = 0;
  for (let at = text.indexOf("\n"); at !== -1 && at < offset; at = text.indexOf("\n", at + 1)) {
    line++;
    lineStart = at + 1;
  }
  return { line, column: offset - lineStart + 1 };
}
