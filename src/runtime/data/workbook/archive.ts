import { crc32, inflateRawSync } from "node:zlib";
import { damaged, tooLarge, WorkbookError } from "./error.js";

const maxUnpackedBytes = 150 * 2 ** 20;

const signatures = { file: 0x04034b50, entry: 0x02014b50, end: "PK\x05\x06", end64: "PK\x06\x06" };
/** A size or an offset with this value is stored in 64 bits elsewhere. */
const overflow = 0xffffffff;
const compoundFile = Buffer.from("d0cf11e0a1b11ae1", "hex");
const hasPassword = "the workbook is encrypted; save a copy without its password";

interface Entry {
  readonly isPacked: boolean;
  readonly checksum: number;
  readonly size: number;
  readonly packedSize: number;
  readonly offset: number;
}

/** The zip archive that a workbook is. Each part is checked against its declared size and checksum. */
export class Archive {
  readonly #bytes: Buffer;
  readonly #entries: ReadonlyMap<string, Entry>;

  constructor(bytes: Buffer) {
    // An encrypted workbook is wrapped in the container of the older format.
    if (bytes.subarray(0, compoundFile.length).equals(compoundFile))
      throw new WorkbookError(
        bytes.includes("EncryptedPackage", 0, "utf16le")
          ? hasPassword
          : "the file is an .xls workbook, which is not read; save it as .xlsx",
      );
    if (bytes.length === 0) throw new WorkbookError("the file is empty");
    if (bytes.toString("latin1", 0, 2) !== "PK")
      throw new WorkbookError(
        "the file is not a workbook, despite its name; give it its own extension, or save it as .xlsx",
      );
    this.#bytes = bytes;
    try {
      this.#entries = entriesOf(bytes);
    } catch (error) {
      throw error instanceof RangeError ? damaged("its list of parts is cut short") : error;
    }
    let unpacked = 0;
    for (const [name, { size }] of this.#entries) if (!name.includes("/media/")) unpacked += size;
    if (unpacked > maxUnpackedBytes) throw unpacksTooLarge();
  }

  has(name: string): boolean {
    return this.#entries.has(name.toLowerCase());
  }

  read(name: string): Buffer {
    const entry = this.#entries.get(name.toLowerCase());
    if (!entry) throw damaged(`it lacks ${name}`);
    if (entry.size > maxUnpackedBytes) throw unpacksTooLarge();
    const content = this.#unpack(entry);
    if (!content || crc32(content) !== entry.checksum) throw damaged(`${name} does not unpack`);
    return content;
  }

  #unpack({ isPacked, size, packedSize, offset }: Entry): Buffer | undefined {
    const bytes = this.#bytes;
    try {
      if (bytes.readUInt32LE(offset) !== signatures.file) return undefined;
      const start = offset + 30 + bytes.readUInt16LE(offset + 26) + bytes.readUInt16LE(offset + 28);
      const packed = bytes.subarray(start, start + packedSize);
      return isPacked ? inflateRawSync(packed, { maxOutputLength: size + 1 }) : packed;
    } catch {
      return undefined;
    }
  }
}

function unpacksTooLarge(): WorkbookError {
  return tooLarge(`the workbook unpacks to more than ${maxUnpackedBytes / 2 ** 20} MB`);
}

function entriesOf(bytes: Buffer): Map<string, Entry> {
  const end = bytes.lastIndexOf(signatures.end);
  if (end === -1) throw damaged("its end is missing");
  let at = bytes.readUInt32LE(end + 16);
  if (at === overflow)
    at = Number(bytes.readBigUInt64LE(bytes.lastIndexOf(signatures.end64, end) + 48));
  const entries = new Map<string, Entry>();
  while (bytes.readUInt32LE(at) === signatures.entry) {
    if (bytes.readUInt16LE(at + 8) & 1) throw new WorkbookError(hasPassword);
    const nameEnd = at + 46 + bytes.readUInt16LE(at + 28);
    const extrasEnd = nameEnd + bytes.readUInt16LE(at + 30);
    const wide = wideNumbers(bytes.subarray(nameEnd, extrasEnd));
    const [size = 0, packedSize = 0, offset = 0] = [at + 24, at + 20, at + 42]
      .map((it) => bytes.readUInt32LE(it))
      .map((it) => (it === overflow ? (wide.shift() ?? it) : it));
    const name = bytes.toString("utf8", at + 46, nameEnd).replaceAll("\\", "/");
    const [isPacked, checksum] = [bytes.readUInt16LE(at + 10) !== 0, bytes.readUInt32LE(at + 16)];
    entries.set(name.toLowerCase(), { isPacked, checksum, size, packedSize, offset });
    at = extrasEnd + bytes.readUInt16LE(at + 32);
  }
  if (entries.size === 0) throw damaged("its list of parts is missing");
  return entries;
}

/** Programs that stream a workbook write 64-bit sizes, however small it is. */
function wideNumbers(extras: Buffer): number[] {
  for (let at = 0; at + 4 <= extras.length; at += 4 + extras.readUInt16LE(at + 2))
    if (extras.readUInt16LE(at) === 1)
      return Array.from({ length: extras.readUInt16LE(at + 2) >> 3 }, (_, index) =>
        Number(extras.readBigUInt64LE(at + 4 + 8 * index)),
      );
  return [];
}
