import { randomUUID } from "node:crypto";
import { type FileHandle, open, unlink } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { deflateRawSync, inflateRawSync } from "node:zlib";
import type { TextQueue } from "../store/iterate.js";

const maxBytesInMemory = 8 * 2 ** 20;

/** A queue of strings. Those that exceed a small memory limit are kept in a temporary file. */
export class Spool implements TextQueue {
  /** Each compressed text, or its length in the file. */
  readonly #entries: (Buffer | number)[] = [];
  #memoryLeft: number;
  #file: FileHandle | undefined;

  constructor(memoryLimit = maxBytesInMemory) {
    this.#memoryLeft = memoryLimit;
  }

  async add(text: string): Promise<void> {
    const bytes = deflateRawSync(text, { level: 1 });
    this.#memoryLeft -= bytes.length;
    if (this.#memoryLeft < 0) await (this.#file ??= await openUnlinkedFile()).appendFile(bytes);
    this.#entries.push(this.#memoryLeft < 0 ? bytes.length : Buffer.from(bytes));
  }

  async *texts(): AsyncGenerator<string> {
    let position = 0;
    for (const entry of this.#entries) {
      const bytes = typeof entry === "number" ? Buffer.alloc(entry) : entry;
      if (typeof entry === "number") {
        await this.#file?.read(bytes, 0, entry, position);
        position += entry;
      }
      yield inflateRawSync(bytes).toString();
    }
  }

  async close(): Promise<void> {
    await this.#file?.close();
  }
}

/**
 * No other process can open the file, and it is freed when this process ends, even after a crash.
 */
async function openUnlinkedFile(): Promise<FileHandle> {
  const path = join(tmpdir(), `mcpgen-${randomUUID()}`);
  const file = await open(path, "ax+", 0o600);
  await unlink(path);
  return file;
}
