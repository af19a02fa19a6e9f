import { joinList } from "../text/wording.js";

/** A longer list of names costs more tokens than it is worth for choosing the tool. */
const maxListed = 16;

export function abbreviated(paths: readonly string[]): readonly string[] {
  return paths.length > maxListed ? [...paths.slice(0, maxListed), "others"] : paths;
}

/** Returns the description of a search's `query`. */
export function queryNote(searched: readonly string[]): string {
  return `Words to find in ${joinList(abbreviated(searched), "or")}, in any case`;
}
