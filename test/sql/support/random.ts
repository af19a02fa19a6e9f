import { createHash } from "node:crypto";

/** A seeded source of choices. */
export class Random {
  #count = 0;

  constructor(seed) {
    this.seed = seed;
  }

  below(limit) {
    const bytes = createHash("md5")
      .update(`${this.seed} ${this.#count++}`)
      .digest();
    return bytes.readUInt32LE() % limit;
  }

  pick(items) {
    return items[this.below(items.length)];
  }

  isOneIn(count) {
    return this.below(count) === 0;
  }

  several(count, make) {
    return Array.from({ length: count }, (_, at) => make(at));
  }
}
