import { ToolError } from "../common/errors.js";
import type { Json } from "../values/json.js";

// A read without a `limit` returns everything or fails, so that a handler never gets a partial
// result unknowingly.

const maxUnpaged = 10_000;

interface Limited {
  readonly limit?: number;
}

function tooMany(things: string): ToolError {
  return new ToolError(
    "invalid_input",
    `More than ${maxUnpaged} ${things} match, which is too many to return at once. Narrow the query, give it a limit, or use the store's iterate.`,
  );
}

export async function pageOrAll<Query extends Limited, Page extends { nextCursor?: string }>(
  query: Query,
  things: "records" | "groups",
  read: (query: Query) => Promise<Page>,
): Promise<Page> {
  if (query.limit !== undefined) return read(query);
  const page = await read({ ...query, limit: maxUnpaged });
  if (page.nextCursor !== undefined) throw tooMany(things);
  return page;
}

export async function valuesOrAll<Query extends Limited>(
  query: Query,
  read: (query: Query) => Promise<Json[]>,
): Promise<Json[]> {
  if (query.limit !== undefined) return read(query);
  const values = await read({ ...query, limit: maxUnpaged + 1 });
  if (values.length > maxUnpaged) throw tooMany("values");
  return values;
}
