import { sql } from "kysely";
import { fold } from "../text/fold.js";
import type { AnyCondition } from "../values/condition.js";
import { type Json, textOf } from "../values/json.js";
import { fromColumn } from "./codec.js";
import type { Database } from "./database.js";
import type { Restricted } from "./expressions.js";
import type { Distinct } from "./requests.js";

export async function distinct(
  database: Database,
  source: Restricted,
  path: string,
  { where, prefix = "", limit = 100, maxRows }: Distinct<AnyCondition>,
): Promise<Json[]> {
  const field = source.field(path);
  const stored = source.stored(path);
  const start = fold(prefix);
  // A boolean is stored as a digit, so the prefix is compared with `true` and `false` afterwards.
  const starts =
    start === "" || field.type === "boolean"
      ? []
      : [source.dialect.hasFolded(source.dialect.asText(stored), start, true)];
  const matching = source.rows(
    [path, ...(where ?? []).map(([it]) => it)],
    [...source.conditions(where), sql`${stored} is not null`, ...starts],
  );
  const key = source.comparable(path, sql`stored_value`);
  const rows = await database.query(sql`
    select ${field.type === "decimal" ? source.dialect.aggregate("min", field, sql`stored_value`, key) : key}
    from (select ${stored} as stored_value ${matching} ${maxRows === undefined ? sql`` : sql`limit ${maxRows}`}) as sample
    group by ${key} order by ${key} limit ${limit}`);
  const values = rows.map(([value]) => fromColumn(field, value ?? ""));
  return field.type === "boolean"
    ? values.filter((value) => textOf(value).startsWith(start))
    : values;
}
