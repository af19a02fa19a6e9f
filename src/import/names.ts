import { wordsOf } from "../naming/words.js";

/** Hands out names that the spec language takes, each once. */
export class Names {
  readonly #taken: Set<string>;
  readonly #noun: string;
  readonly #longest: number;

  /** `noun` stands in for a text without letters, and before one that starts with a digit. */
  constructor(
    noun: string,
    { longest = 64, taken = [] }: { longest?: number; taken?: readonly string[] } = {},
  ) {
    this.#noun = noun;
    this.#longest = longest;
    this.#taken = new Set([...Object.getOwnPropertyNames(Object.prototype), ...taken]);
  }

  claim(text: string): string {
    const words = wordsOf(text);
    const wanted = /^[a-z]/.test(words) ? words : `${this.#noun}_${words}`.replace(/_$/, "");
    for (let count = 1; ; count++) {
      const suffix = count === 1 ? "" : `_${count}`;
      const name = shortened(wanted, this.#longest - suffix.length) + suffix;
      if (this.#taken.has(name)) continue;
      this.#taken.add(name);
      return name;
    }
  }
}

/** Long names tend to differ at their ends, so the middle goes. */
function shortened(name: string, longest: number): string {
  const words = name.split("_");
  while (words.length > 2 && words.join("_").length > longest)
    words.splice(Math.floor((words.length - 1) / 2), 1);
  return words.join("_").slice(0, longest).replace(/_$/, "");
}
