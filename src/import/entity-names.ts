import pluralize from "pluralize";
import { defaultPlural } from "../model/entity.js";
import { Names, wordsOf } from "./names.js";

/** Leaves room for the plural's ending and for `aggregate_` in a tool's 64 characters. */
const longest = 48;

/** Endings that only look plural: nobody asks for a `datum` or an `iri`. */
const notPlural = /(?:data|media|[^x]is|[^n]us|ss|\d[a-z]*)$/;

/** Endings that take no plural. */
const uncounted = /(?:data|weather|info|\d[a-z]*)$/;

/** Gives each table or file an entity name and a plural that no other has. */
export class EntityNames {
  readonly #names = new Names("record", { longest });
  readonly #plurals = new Names("records", { longest: longest + 6 });

  claim(text: string): { name: string; plural: string } {
    // The plural names the table, and SQLite keeps this prefix for its own.
    const words = wordsOf(text).replace(/^sqlite_/, "sqlite");
    const name = this.#names.claim(
      notPlural.test(words) ? words : pluralize.singular(words.replaceAll("_", " ")) || words,
    );
    const plural = uncounted.test(name) ? name : defaultPlural(name);
    return { name, plural: this.#plurals.claim(plural) };
  }
}
