import { series } from "../text/wording.js";

/** Past this, a list of names costs more than it helps in choosing the tool. */
const maxNamed = 16;

export function named(paths: readonly string[], conjunction: "and" | "or"): string {
  return series(
    paths.length > maxNamed ? [...paths.slice(0, maxNamed), "others"] : paths,
    conjunction,
  );
}

/** The description of a search's `query`. */
export function queryNote(searched: readonly string[]): string {
  return `Words to find in ${named(searched, "or")}, in any case`;
}
