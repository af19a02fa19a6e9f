import type { Json } from "../values/json.js";
import type { Sql } from "./database.js";

/** A column whose values may be of any type and spelling. */
export interface ForeignColumn {
  readonly isNullable: boolean;
  /** Those of its values that have a meaning compare as they are, so its indexes can serve. */
  readonly isDirect: boolean;
  /** Its values as mcpgen would have stored them, and null for those that have no meaning. */
  tidy(column: Sql): Sql;
  /** What is selected for `decode`. */
  shown(column: Sql): Sql;

  written(value: Json): Sql;
}
