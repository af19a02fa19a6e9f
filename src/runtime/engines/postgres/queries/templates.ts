import { sql } from "kysely";
import type { Sql } from "../../../query/database.js";
import type { AggregateFunction, Signature } from "../../../sql/functions/define.js";
import type { AggregateClauses } from "../../../sql/print/spelling.js";
import type { SqlType } from "../../../sql/types.js";

export const typeNames: Record<SqlType, string> = {
  boolean: "bool",
  integer: "int8",
  bigint: "int8",
  numeric: "numeric",
  float: "float8",
  text: "text",
  uuid: "uuid",
  date: "date",
  time: "time",
  timestamp: "timestamp",
  timestamptz: "timestamptz",
  interval: "interval",
};

/** Functions are named with their schema, so that none of the database's own takes their place. */
function templateOf({ sql: template, name, parameters, returns }: Signature): string {
  if (template !== undefined) return template;
  if (name === "cast") return `$1::${typeNames[returns]}`;
  if (/^\w/.test(name)) return `pg_catalog.${name}($*)`;
  return parameters.length === 1 ? `${name} $1` : `$1 ${name} $2`;
}

function expand(template: string, args: readonly Sql[]): Sql {
  const enclosed = args.map((it) => sql`(${it})`);
  const pieces = template.split(/\$(\d+|\*)/).map((piece, at) => {
    if (at % 2 === 0) return sql.raw(piece);
    const argument = piece === "*" ? sql.join(enclosed) : enclosed[Number(piece) - 1];
    if (!argument) throw new Error(`${template} got no argument ${piece}`);
    return argument;
  });
  return sql.join(pieces, sql``);
}

/** A call of a function, an operator or a cast. It and its arguments are put in parentheses. */
export function spell(entry: Signature, args: readonly Sql[]): Sql {
  return sql`(${expand(templateOf(entry), args)})`;
}

export function spellAggregate(
  entry: AggregateFunction,
  args: readonly Sql[],
  { isDistinct, orderBy, after = sql`` }: AggregateClauses = {},
): Sql {
  const template = templateOf(entry).replace("(", isDistinct ? "(distinct " : "(");
  const order = orderBy ? sql` order by ${orderBy}` : sql``;
  const call = sql`${expand(template.slice(0, -1), args)}${order}) ${after}`;
  return sql`(${expand(entry.finish ?? "$1", [call])})`;
}
