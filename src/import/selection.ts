import { CannotRunError, code, suggest } from "../diagnostics/diagnostic.js";
import type { ImportRequest } from "./draft.js";

/** Applies `--only` and `--exclude`. A pattern ignores case, and `*` matches any text. */
export function applySelection<Item>(
  items: readonly Item[],
  { only, exclude }: ImportRequest["selection"],
  noun: string,
  namesOf: (item: Item) => readonly string[],
): Item[] {
  const matching = (patterns: readonly string[]) =>
    new Set(
      patterns.flatMap((pattern) => {
        const parts = pattern.split("*").map((part) => part.replace(/[\\^$.+?()[\]{}|]/g, "\\$&"));
        const expression = new RegExp(`^${parts.join(".*")}$`, "isu");
        const found = items.filter((item) => namesOf(item).some((name) => expression.test(name)));
        if (found.length > 0) return found;
        throw new CannotRunError(
          `no ${noun} matches ${code(pattern)}`,
          suggest(pattern, [...new Set(items.flatMap(namesOf))]),
        );
      }),
    );
  const [included, excluded] = [matching(only), matching(exclude)];
  return items.filter((item) => (only.length === 0 || included.has(item)) && !excluded.has(item));
}
