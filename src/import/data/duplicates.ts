import { crc32 } from "node:zlib";
import { Spool } from "../../runtime/node/spool.js";

const bucketCount = 64;
const bytesPerBucket = 2 ** 14;

/**
 * Tells which of several long series of texts repeat a text. The texts wait in temporary files, of
 * which one at a time is held in memory.
 */
export class Duplicates {
  readonly #buckets = Array.from({ length: bucketCount }, () => new Spool(bytesPerBucket));

  async add(series: readonly (readonly string[])[]): Promise<void> {
    const groups = this.#buckets.map((): string[] => []);
    for (const [index, texts] of series.entries())
      for (const text of texts) groups[crc32(text) % bucketCount]?.push(`${index} ${text}`);
    for (const [at, group] of groups.entries())
      if (group.length > 0) await this.#buckets[at]?.add(JSON.stringify(group));
  }

  /** Returns the indexes of the series that have a repeated text. */
  async repeating(): Promise<Set<number>> {
    const found = new Set<number>();
    for (const bucket of this.#buckets) {
      const seen = new Set<string>();
      for await (const group of bucket.texts()) {
        const entries: string[] = JSON.parse(group);
        for (const entry of entries)
          if (seen.has(entry)) found.add(Number.parseInt(entry));
          else seen.add(entry);
      }
    }
    return found;
  }

  async close(): Promise<void> {
    for (const bucket of this.#buckets) await bucket.close();
  }
}
