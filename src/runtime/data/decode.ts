import { getBOMEncoding, normalizeEncoding, TextDecoder } from "@exodus/bytes/encoding.js";

export interface Decoded {
  /** The text, with `\n` for every line ending. */
  readonly text: string;
  /** The offset of the first byte that is not valid text. */
  readonly invalidAt?: number;
}

export const encodingAdvice = "the file is not UTF-8 text; save it with the encoding UTF-8";

/** The two ways to give a data file's encoding. */
export type EncodingOption = "--encoding" | "encoding:";

/** The message for a data file that is not text in its encoding. `invalid` is the first bad character. */
export function dataEncodingAdvice(
  option: EncodingOption,
  encoding = "utf-8",
  invalid?: string,
): string {
  if (invalid === "\0")
    return `the file holds a NUL character; remove it or, if the file is not UTF-8 but UTF-16, add \`${option} utf-16le\``;
  return encoding === "utf-8"
    ? `the file is not UTF-8 text; save it as UTF-8, or name its encoding, as in \`${option} windows-1252\``
    : `the file is not ${encoding} text; correct \`${option} ${encoding}\`, or save the file as UTF-8`;
}

export const knownEncodings =
  "use a name such as utf-8, windows-1252, windows-1251, iso-8859-2, macintosh, shift_jis or gbk";

/** Returns an encoding's standard name, or undefined if it cannot be decoded. */
export function encodingNamed(label: string): string | undefined {
  const name = normalizeEncoding(label);
  return name === null || name === "replacement" ? undefined : name;
}

/** A byte-order mark at the start of the bytes takes precedence over `encoding`. */
export function decoderFor(start: Uint8Array, encoding: string | undefined, fatal: boolean) {
  return new TextDecoder(getBOMEncoding(start) ?? encoding ?? "utf-8", { fatal });
}

export function decode(bytes: Uint8Array, encoding?: string): Decoded {
  const read = (fatal: boolean) =>
    decoderFor(bytes, encoding, fatal).decode(bytes).replace(/\r\n?/g, "\n");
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
