import { memoized } from "../../common/memo.js";
import { lower } from "../values/letter-case.js";
import { compileLike, withBackslashes } from "../values/like.js";
import { scalar, type ScalarFunction } from "./define.js";
import { searchTerm, searchTermSql } from "./text-limits.js";

const like = memoized((pattern) => compileLike(searchTerm(pattern)));
const ilike = memoized((pattern) => compileLike(lower(searchTerm(pattern))));

/** Only a pattern that is too long or ends in an escape can fail. */
const isTotalFor = (_: unknown, _text?: string, pattern?: string) =>
  pattern !== undefined && pattern.length <= 200 && !pattern.endsWith("\\");

export const patternFunctions: ScalarFunction[] = [
  scalar("~~", ["text", "text"], "boolean", (text, pattern) => like(pattern)(text), {
    sql: `$1 ~~ ${searchTermSql("$2")}`,
    isTotalFor,
  }),
  scalar("~~*", ["text", "text"], "boolean", (text, pattern) => ilike(pattern)(lower(text)), {
    sql: `$1 ~~* ${searchTermSql("$2")}`,
    isTotalFor,
  }),
  scalar(
    "like_escape",
    ["text", "text"],
    "text",
    (pattern, escape) => withBackslashes(searchTerm(pattern), escape),
    { sql: `pg_catalog.like_escape(${searchTermSql("$1")}, $2)` },
  ),
];
