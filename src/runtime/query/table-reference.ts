import type { Sql } from "./database.js";

/** How statements name a table, where its bare name could mean another table or more rows. */
export interface TableReference {
  /** For `select`, `update` and `delete`. */
  readonly from: Sql;
  /** For `insert`. */
  readonly into: Sql;
  /** False where the database would refuse to lock its rows, as for a view that groups them. */
  readonly canLock: boolean;
}
