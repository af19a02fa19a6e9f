import { asciiSnakeCase } from "../naming/words.js";

/** Allocates unique names that are valid in a spec. */
export class NameAllocator {
  readonly #taken: Set<string>;
  readonly #noun: string;
  readonly #longest: number;

  /** `noun` replaces a text without letters, and prefixes one that starts with a digit. */
  constructor(
    noun: string,
    { maxLength = 64, taken = [] }: { maxLength?: number; taken?: readonly string[] } = {},
  ) {
    this.#noun = noun;
    this.#longest = maxLength;
    this.#taken = new Set([...Object.getOwnPropertyNames(Object.prototype), ...taken]);
  }

  claim(text: string): string {
    const words = asciiSnakeCase(text);
    const preferred = /^[a-z]/.test(words) ? words : `${this.#noun}_${words}`.replace(/_$/, "");
    for (let count = 1; ; count++) {
      const suffix = count === 1 ? "" : `_${count}`;
      const name = shorten(preferred, this.#longest - suffix.length) + suffix;
      if (this.#taken.has(name)) continue;
      this.#taken.add(name);
      return name;
    }
  }
}

/** Long names tend to differ at their ends, so words are removed from the middle. */
function shorten(name: string, maxLength: number): string {
  const words = name.split("_");
  while (words.length > 2 && words.join("_").length > maxLength)
    words.splice(Math.floor((words.length - 1) / 2), 1);
  return words.join("_").slice(0, maxLength).replace(/_$/, "");
}
