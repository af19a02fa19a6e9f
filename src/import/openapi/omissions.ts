import { joinList } from "../../runtime/text/wording.js";

const maxNamed = 5;

/**
 * A large document has the same problem hundreds of times, so each kind is reported in one
 * sentence.
 */
export class Omissions {
  readonly #places = new Map<string, Set<string>>();

  add(what: string, where: string): void {
    this.#places.set(what, (this.#places.get(what) ?? new Set<string>()).add(where));
  }

  get sentences(): string[] {
    return [...this.#places].map(([what, places]) => `${what}: ${abbreviateList([...places])}.`);
  }
}

export function abbreviateList(names: readonly string[], max = maxNamed): string {
  const rest = names.length - max;
  return joinList(rest > 1 ? [...names.slice(0, max), `${rest} more`] : names, "and");
}

/** Records an omission at a path within one tool, or for the whole tool if there is no path. */
export type Note = (what: string, path?: string) => void;
