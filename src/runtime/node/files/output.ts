import { getBOMEncoding } from "@exodus/bytes/encoding.js";

const chunkLength = 2 ** 14;

/** How a file's text is encoded. */
export interface Encoding {
  /** The encoding that the byte-order mark names, or null if there is no mark. */
  readonly bom: string | null;
  readonly hasCarriageReturns: boolean;
}

export function encodingOf(bytes: Buffer): Encoding {
  return { bom: getBOMEncoding(bytes), hasCarriageReturns: bytes.includes("\r") };
}

/** Encodes what `print` writes in chunks, so that a large file is never one string. */
export function encodeText(
  { bom, hasCarriageReturns }: Encoding,
  expectedSize: number,
  print: (write: (text: string) => void) => void,
): Buffer {
  let bytes = Buffer.allocUnsafe(expectedSize + 8 * chunkLength);
  let [size, pending] = [0, bom ? "\ufeff" : ""];
  const flush = () => {
    const text = hasCarriageReturns ? pending.replaceAll("\n", "\r\n") : pending;
    // No code unit takes more than three bytes.
    const needed = size + text.length * 3;
    if (needed > bytes.length)
      bytes = Buffer.concat([bytes.subarray(0, size)], needed + (size >> 1));
    size += bytes.write(text, size, bom?.startsWith("utf-16") ? "utf16le" : "utf8");
    pending = "";
  };
  print((text) => {
    pending += text;
    if (pending.length >= chunkLength) flush();
  });
  flush();
  return bom === "utf-16be" ? bytes.subarray(0, size).swap16() : bytes.subarray(0, size);
}
