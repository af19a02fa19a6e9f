import { countTokens } from "gpt-tokenizer/encoding/o200k_base";

// The vocabulary is slow to load, so commands import this folder only when they count.

export const tokenizer = "o200k_base";

// `<|endoftext|>` in a description is text like any other.
const asPlainText = { disallowedSpecial: new Set<string>() };

export function countTextTokens(text: string): number {
  return countTokens(text, asPlainText);
}

/** Of a value as it is sent: JSON without spaces. */
export function countJsonTokens(value: unknown): number {
  return countTextTokens(JSON.stringify(value));
}

export interface Saving {
  readonly name: string;
  /** How many fewer tokens the whole has without this part. */
  readonly saves: number;
}

const maxNamed = 5;

/** The parts that cost most. Only those few are counted again by leaving each out. */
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
