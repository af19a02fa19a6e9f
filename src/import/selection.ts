import { CannotRunError, code, suggest } from "../diagnostics/diagnostic.js";
import type { ImportRequest } from "./draft.js";

export type Selection = ImportRequest["selection"] & {
  /** Is called with each pattern that matches nothing, and returns whether that is acceptable. */
  readonly allowsUnmatched?: (pattern: string) => boolean;
};

/** A pattern ignores case, and `*` matches any text. */
export function matcherOf(pattern: string): (name: string) => boolean {
  const parts = pattern.split("*").map((part) => part.replace(/[\\^$.+?()[\]{}|]/g, "\\$&"));
  const expression = new RegExp(`^${parts.join(".*")}$`, "isu");
  return (name) => expression.test(name);
}

/** Applies `--only` and `--exclude`. */
export function applySelection<Item>(
  items: readonly Item[],
  { only, exclude, allowsUnmatched }: Selection,
  noun: string,
  namesOf: (item: Item) => readonly string[],
): Item[] {
  const matching = (patterns: readonly string[]) =>
    new Set(
      patterns.flatMap((pattern) => {
        const matches = matcherOf(pattern);
        const found = items.filter((item) => namesOf(item).some(matches));
        if (found.length > 0 || allowsUnmatched?.(pattern)) return found;
        throw new CannotRunError(
          `no ${noun} matches ${code(pattern)}`,
          suggest(pattern, [...new Set(items.flatMap(namesOf))]),
        );
      }),
    );
  const [included, excluded] = [matching(only), matching(exclude)];
  return items.filter((item) => (only.length === 0 || included.has(item)) && !excluded.has(item));
}
