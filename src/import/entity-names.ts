import pluralize from "pluralize";
import { defaultPlural } from "../model/entity.js";
import { reservedTablePattern } from "../model/limits.js";
import { asciiSnakeCase } from "../naming/words.js";
import { NameAllocator } from "./names.js";

/** Leaves room for the plural's ending and for `aggregate_` in a tool's 64 characters. */
const maxLength = 48;

/** Endings that only look plural: nobody asks for a `datum` or an `iri`. */
const notPlural = /(?:data|media|[^x]is|[^n]us|ss|\d[a-z]*)$/;

/** Endings that have no plural form. */
const uncountable = /(?:data|weather|info|\d[a-z]*)$/;

/** Gives each table or file a unique entity name and plural. */
export class EntityNames {
  readonly #names = new NameAllocator("record", { maxLength });
  readonly #plurals = new NameAllocator("records", { maxLength: maxLength + 6 });
  readonly #singulars: (readonly [words: string, singular: string])[];

  constructor(texts: readonly string[]) {
    this.#singulars = texts.map(wordsIn).map((words) => [words, singularOf(words)]);
  }

  claim(text: string): { name: string; plural: string } {
    const words = wordsIn(text);
    const singular = singularOf(words);
    // If both `user` and `users` exist, each entity keeps its table's name.
    const isShared = this.#singulars.some(
      ([other, otherSingular]) => other !== words && otherSingular === singular,
    );
    const name = this.#names.claim(isShared ? words : singular);
    const plural = isShared || uncountable.test(name) ? name : defaultPlural(name);
    return { name, plural: this.#plurals.claim(plural) };
  }
}

/** The plural names the table, so a prefix that an engine reserves loses its last underscore. */
function wordsIn(text: string): string {
  return asciiSnakeCase(text).replace(reservedTablePattern, (prefix) => prefix.replace(/_$/, ""));
}

function singularOf(words: string): string {
  if (notPlural.test(words)) return words;
  return pluralize.singular(words.replaceAll("_", " ")).replaceAll(" ", "_") || words;
}
