import { countTokens } from "gpt-tokenizer/encoding/o200k_base";

// The vocabulary is slow to load, so commands import this folder only when they count.

export const tokenizer = "o200k_base";

// `<|endoftext|>` in a description is text like any other.
const asPlainText = { disallowedSpecial: new Set<string>() };

export function countTextTokens(text: string): number {
  return countTokens(text, asPlainText);
}

/** Counts the tokens of a value as it is sent, which is JSON without spaces. */
export function countJsonTokens(value: unknown): number {
  return countTextTokens(JSON.stringify(value));
}

export interface Saving {
  readonly name: string;
  /** The number of tokens that removing this part would save. */
  readonly saves: number;
}

const maxNamed = 5;

/**
 * Returns the parts that cost most. Only those few are measured exactly, by leaving each one out.
 */
export function costliestParts(
  whole: unknown,
  parts: readonly (readonly [name: string, value: unknown])[],
  without: (name: string) => unknown,
): Saving[] {
  const total = countJsonTokens(whole);
  return parts
    .map(([name, value]) => ({ name, size: countJsonTokens([name, value]) }))
    .sort((a, b) => b.size - a.size)
    .slice(0, maxNamed)
    .map(({ name }) => ({ name, saves: total - countJsonTokens(without(name)) }))
    .sort((a, b) => b.saves - a.saves);
}

export function omit<T>(object: { readonly [name: string]: T }, name: string): object {
  return Object.fromEntries(Object.entries(object).filter(([it]) => it !== name));
}
