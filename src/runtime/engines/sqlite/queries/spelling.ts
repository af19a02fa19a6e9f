import { sql } from "kysely";
import { messageOf } from "../../../common/errors.js";
import type { Sql } from "../../../query/database.js";
import { dataErrorIn } from "../../../sql/data-error.js";
import type { Spelling } from "../../../sql/print/spelling.js";
import { itemAt } from "../../../sql/tree.js";
import type { SqlType } from "../../../sql/types.js";
import { isBinary } from "../../../values/field.js";
import { sqliteDialect } from "../dialect.js";
import { helperNames, nameOf } from "./names.js";

// Nearly every function is the query language's own, called from SQLite. SQLite's are used only
// where they give the same result, as they are much faster.

const call = (name: string, ...args: Sql[]) => sql`${sql.id(name)}(${sql.join(args)})`;

const castAs = (type: string) => (value: Sql) => sql`cast(${value} as ${sql.raw(type)})`;

const nativeCasts: Readonly<Record<string, (value: Sql) => Sql>> = {
  "integer::numeric": castAs("text"),
  "bigint::numeric": castAs("text"),
  "integer::text": castAs("text"),
  "bigint::text": castAs("text"),
  "integer::float": castAs("real"),
  "bigint::float": castAs("real"),
  "date::text": castAs("text"),
  "date::timestamp": (value) => sql`(${value} || 'T00:00:00')`,
  "timestamp::date": (value) => sql`substr(${value}, 1, 10)`,
};

const nativeAggregate = /^(?:sum\(integer\)|(?:min|max)\((?!numeric|interval))/;

function key(type: SqlType, value: Sql): Sql | undefined {
  return type === "numeric" || type === "interval" ? call(helperNames.key(type), value) : undefined;
}

const tooComplex =
  /too many|at most \d+ tables|too large|stack overflow|too complex|recursion limit|misuse of (?:aggregate|window)/;

export const sqliteSpelling: Spelling = {
  constant: (_, value) => sql.val(typeof value === "boolean" ? BigInt(value) : value),
  call: (entry, args) => nativeCasts[entry.id]?.(itemAt(args, 0)) ?? call(nameOf(entry), ...args),
  aggregate(entry, args, { isDistinct, orderBy, after = sql``, isWindow }) {
    if (nativeAggregate.test(entry.id))
      return sql`${sql.raw(`${entry.name}(${isDistinct ? "distinct " : ""}`)}${sql.join(args)}) ${after}`;
    const name = nameOf(entry, isDistinct ? "distinct" : isWindow ? "window" : "plain");
    // PostgreSQL finds the distinct values by sorting them.
    const sorted = args.map((it, at) => key(entry.parameters[at] ?? "text", it) ?? it);
    const order = orderBy ?? (isDistinct ? sql.join(sorted) : undefined);
    return sql`${sql.id(name)}(${sql.join(args)}${order ? sql` order by ${order}` : sql``}) ${after}`;
  },
  key,
  single: (select) => sql`(select ${call(helperNames.single, sql`c0`)} from (${select}))`,
  now: sql`strftime('%Y-%m-%dT%H:%M:%f000Z', 'now')`,
  inTimeZone: (value) => value,
  recursiveColumn: (_, value) => value,
  column(field, stored, { isInsideJson }) {
    if (field.list) return stored;
    if (isBinary(field)) return isInsideJson ? base64Size(stored) : sql`length(${stored})`;
    return field.type === "decimal"
      ? stored
      : sqliteDialect.comparable(field, stored, isInsideJson);
  },
  items: (list, alias) => sql`json_each(${list}) as ${alias}`,
  isBigint: (columnType) => /big|int8/i.test(columnType),
  faultIn(error) {
    const message = messageOf(error);
    if (message === "integer overflow") return "outOfRange";
    return dataErrorIn(message) ?? (tooComplex.test(message) ? "unsupported" : undefined);
  },
};

const base64Size = (text: Sql) => sql`(length(rtrim(${text}, '=')) * 3 / 4)`;
