import type { Select, Source } from "../tree.js";
import { contentsOf, isWindowed, onlySelectOf } from "../walk.js";

const maxExpressions = 200;

function joinsOnlyTables(source: Source | undefined): boolean {
  if (source?.kind !== "join") return source === undefined || source.kind === "table";
  return source.type === "inner" && joinsOnlyTables(source.left) && joinsOnlyTables(source.right);
}

/** Whether a query's work grows only with the stored rows that it visits, as no rows of its own are joined. */
export function isSimple(query: Select): boolean {
  const { expressions, selects } = contentsOf(query);
  return (
    expressions.length <= maxExpressions &&
    !expressions.some((it) => "select" in it || isWindowed(it)) &&
    selects.every((it) => !it.with && (onlySelectOf(it.from) || joinsOnlyTables(it.from)))
  );
}
