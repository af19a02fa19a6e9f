import { distance } from "fastest-levenshtein";
import type { Listing } from "../tools/tool.js";
import type { JsonSchema } from "../values/json-schema.js";
import { actions, pluralsOf, termsOf, writingActions } from "./terms.js";

interface Entry {
  readonly listing: Listing;
  /** The terms in the tool's name that say what it works on. */
  readonly subject: readonly string[];
  /** The write verbs in the tool's name. */
  readonly changes: readonly string[];
  readonly isList: boolean;
  /** The relevance of each term to the tool, between 0 and 1. */
  readonly strengths: ReadonlyMap<string, number>;
}

const maxTerms = 50;

function wordsIn(
  { properties = {}, items, enum: choices = [] }: JsonSchema,
  depth: number,
): string[] {
  const inner =
    depth === 0
      ? []
      : Object.entries(properties).flatMap(([name, it]) => [name, ...wordsIn(it, depth - 1)]);
  return [...choices, ...inner, ...(items ? wordsIn(items, depth) : [])];
}

function entryOf(listing: Listing, toolsets: readonly string[]): Entry {
  const { name, title = "", description, inputSchema, outputSchema } = listing;
  const [lead = "", ...rest] = description.split(/(?<=[.!?。])\s/);
  const parts: [weight: number, text: string][] = [
    [3, `${name} ${title}`],
    [1.2, lead],
    [0.5, rest.join(" ")],
    [0.5, toolsets.join(" ")],
    [0.6, wordsIn(inputSchema, 2).join(" ")],
    [0.5, wordsIn(outputSchema, 1).join(" ")],
  ];
  const weights = new Map<string, number>();
  for (const [weight, text] of parts)
    for (const term of new Set(termsOf(text))) weights.set(term, (weights.get(term) ?? 0) + weight);
  return {
    listing,
    subject: termsOf(name).filter((term) => !actions.includes(term)),
    changes: listing.annotations.readOnlyHint
      ? []
      : termsOf(name).filter((term) => writingActions.includes(term)),
    isList: termsOf(name).includes("list"),
    strengths: new Map([...weights].map(([term, weight]) => [term, weight / (weight + 1.5)])),
  };
}

/** Ranks tools for a request in plain words, much as BM25 does: a rare word in a name counts most. */
export class Ranking {
  readonly #entries: readonly Entry[];
  /** The number of tools that have each term. */
  readonly #counts = new Map<string, number>();

  constructor(listings: readonly Listing[], toolsetsOf: (name: string) => string[]) {
    this.#entries = listings.map((listing) => entryOf(listing, toolsetsOf(listing.name)));
    for (const { strengths } of this.#entries)
      for (const term of strengths.keys())
        this.#counts.set(term, (this.#counts.get(term) ?? 0) + 1);
  }

  /** Returns the tools that match at all, best first. */
  search(query: string): Listing[] {
    const terms = new Set(
      [...new Set(termsOf(query))].slice(0, maxTerms).flatMap((term) => this.#matchingTerms(term)),
    );
    // Without a verb, "customers in Brazil" asks for a list of them.
    const plurals = actions.some((term) => terms.has(term)) ? [] : pluralsOf(query);
    const scored = this.#entries.map(({ listing, subject, changes, isList, strengths }) => {
      const sum = [...terms].reduce(
        (total, term) => total + this.#rarity(term) * (strengths.get(term) ?? 0),
        0,
      );
      // For the query "berry", `get_berry` is more likely than `get_berry_firmness`.
      const covered = subject.filter((term) => terms.has(term)).length / (subject.length || 1);
      // A query that does not mention deleting is rarely for `delete_berry`.
      const isUnrequestedWrite = changes.length > 0 && !changes.some((term) => terms.has(term));
      const isImplied = isList && plurals.includes(subject.at(-1) ?? "");
      const score = sum * (1 + covered) * (isUnrequestedWrite ? 0.5 : 1) * (isImplied ? 1.25 : 1);
      return { listing, score: listing.name === query.trim() ? Infinity : score };
    });
    return scored
      .filter(({ score }) => score > 0)
      .sort((a, b) => b.score - a.score)
      .map(({ listing }) => listing);
  }

  #rarity(term: string): number {
    return Math.log(1 + this.#entries.length / (this.#counts.get(term) ?? 1));
  }

  /**
   * Returns the term itself, or else the known terms that it could be a misspelling or a form of.
   */
  #matchingTerms(term: string): string[] {
    if (this.#counts.has(term) || term.length < 5) return [term];
    const isSimilar = (other: string) =>
      other.length >= 5 &&
      (other.startsWith(term) || term.startsWith(other) || distance(term, other) === 1);
    return [...this.#counts.keys()].filter(isSimilar).slice(0, 2);
  }
}
