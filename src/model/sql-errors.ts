import { QueryError } from "../runtime/sql/query-error.js";
import type { Place } from "../spec/place.js";
import type { Problems } from "../spec/problems.js";

/** Binds the SQL at a place. An error is reported at its word, with its second sentence as the hint. */
export function bindReporting<T>(place: Place, problems: Problems, bind: () => T): T | undefined {
  try {
    return bind();
  } catch (error) {
    if (!(error instanceof QueryError)) throw error;
    const [, message = "", hint] =
      /^(.*?)\.?(?:(?<=\.) ([A-Z].*?)\.?)?$/s.exec(error.message) ?? [];
    const lowered = (text: string) => text.replace(/^[A-Z](?![A-Z])/, (it) => it.toLowerCase());
    const at = place.wordAt(error.position ?? 0);
    return problems.report("invalid-sql", at, lowered(message), hint && lowered(hint));
  }
}
