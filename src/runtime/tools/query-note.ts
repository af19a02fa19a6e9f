import { joinList } from "../text/wording.js";

/** A longer list of names costs more tokens than it is worth for choosing the tool. */
const maxListed = 16;

export function abbreviatedList(paths: readonly string[], conjunction: "and" | "or"): string {
  return joinList(
    paths.length > maxListed ? [...paths.slice(0, maxListed), "others"] : paths,
    conjunction,
  );
}

/** Returns the description of a search's `query`. */
export function queryNote(searched: readonly string[]): string {
  return `Words to find in ${abbreviatedList(searched, "or")}, in any case`;
}
