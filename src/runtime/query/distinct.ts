import { sql } from "kysely";
import type { AnyCondition, Distinct } from "../store/repository.js";
import { fold } from "../text/fold.js";
import { type Json, textOf } from "../values/json.js";
import { fromColumn } from "./codec.js";
import type { Database } from "./database.js";
import type { Expressions } from "./expressions.js";

export async function distinct(
  database: Database,
  on: Expressions,
  path: string,
  { where, prefix = "", limit = 100, maxRows }: Distinct<AnyCondition>,
): Promise<Json[]> {
  const field = on.field(path);
  const stored = on.stored(path);
  const start = fold(prefix);
  // A boolean is stored as a digit, so its two spellings are compared afterwards.
  const starts =
    start === "" || field.type === "boolean"
      ? []
      : [sql`${on.dialect.foldedPosition(sql`cast(${stored} as text)`, start)} = 1`];
  const matching = on.rows(
    [path, ...(where ?? []).map(([it]) => it)],
    [...on.conditions(where), sql`${stored} is not null`, ...starts],
  );
  const key = on.comparable(path, sql`stored`);
  const rows = await database.query(sql`
    select ${field.type === "decimal" ? on.dialect.summary("min", field, sql`stored`, key) : key}
    from (select ${stored} as stored ${matching} ${maxRows === undefined ? sql`` : sql`limit ${maxRows}`}) as sample
    group by ${key} order by ${key} limit ${limit}`);
  const values = rows.map(([value]) => fromColumn(field, value ?? ""));
  return field.type === "boolean"
    ? values.filter((value) => textOf(value).startsWith(start))
    : values;
}
