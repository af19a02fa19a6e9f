import type { Database } from "../query/database.js";
import type { Restricted, Unrestricted } from "../query/expressions.js";
import { search } from "../query/search.js";
import { readRecord } from "./lookups.js";

// A repository reads both for the caller and for itself. Each of these takes only one kind of
// table, so that the compiler refuses a read for the caller that would skip the access rules.

type Taking<On, Read> = Read extends (
  database: Database,
  on: never,
  ...rest: infer Rest
) => infer Result
  ? (database: Database, on: On, ...rest: Rest) => Result
  : never;

export const readVisible: Taking<Restricted, typeof readRecord> = readRecord;
export const readWhole: Taking<Unrestricted, typeof readRecord> = readRecord;
export const searchVisible: Taking<Restricted, typeof search> = search;
export const searchWhole: Taking<Unrestricted, typeof search> = search;
