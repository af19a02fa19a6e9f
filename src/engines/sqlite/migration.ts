import type { MigrationPlanner } from "../../database/engine.js";
import { except, unchangedAttachments } from "../../database/migration/attachments.js";
import {
  type ColumnChange,
  type SchemaChange,
  hasNewKey,
  type KeptTable,
  keptTables,
} from "../../database/migration/changes.js";
import { safeRenames } from "../../database/migration/renames.js";
import { dropAndRenameTables } from "../../database/migration/statements.js";
import {
  convertedValue,
  backfillValue,
  hasConstantBackfill,
  isUntouched,
  needsBackfill,
  type ValueSql,
} from "../../database/migration/values.js";
import {
  droppedName,
  jsonPath,
  rebuiltTable,
  sqliteColumn,
  sqliteDdl,
  sqliteType,
} from "../../runtime/engines/sqlite/ddl.js";
import {
  createSchema,
  createStatements,
  identifier,
  textLiteral,
} from "../../runtime/schema/layout.js";

const hex = (bytes: number) => `hex(randomblob(${bytes}))`;

const valueSql: ValueSql = {
  now: "strftime('%Y-%m-%dT%H:%M:%f000Z', 'now')",
  uuid: `lower(${hex(4)} || '-' || ${hex(2)} || '-4' || substr(${hex(2)}, 2) || '-a' || substr(${hex(2)}, 2) || '-' || ${hex(6)})`,
  bytes: (digits) => `x'${digits}'`,
  convert(value, old, next, conversion) {
    if (conversion === "wrapped") return `iif(${value} is null, null, json_array(${value}))`;
    if (next.type === "integer" || next.type === "bigint") {
      const whole = `cast(${value} as integer)`;
      const isWhole =
        old.type === "text"
          ? `cast(${whole} as text) = ${value}`
          : `decimal_key(${whole}) = decimal_key(${value})`;
      const isSafe =
        next.type === "integer"
          ? ` and ${whole} between -${Number.MAX_SAFE_INTEGER} and ${Number.MAX_SAFE_INTEGER}`
          : "";
      return conversion === "widened" ? value : `iif(${isWhole}${isSafe}, ${whole}, null)`;
    }
    if (next.type.endsWith("datetime"))
      return `${value} || 'T00:00:00${next.type === "datetime" ? ".000000Z" : ""}'`;
    if (conversion === "narrowed")
      return `iif(decimal_key(cast(${value} as real)) = decimal_key(${value}), cast(${value} as real), null)`;
    return old.type === "number"
      ? `decimal_text(${value})`
      : `cast(${value} as ${sqliteType(next)})`;
  },
  part: (object, key) => `(${object} -> ${jsonPath([key])})`,
  object(original, removed, members) {
    // A function takes a limited number of arguments, so each key has a call of its own.
    const bare = removed.reduce(
      (json, key) => `json_remove(${json}, ${jsonPath([key])})`,
      original,
    );
    const filled = members.reduce(
      (json, [key, value]) => `json_set(${json}, ${jsonPath([key])}, ${value})`,
      bare,
    );
    return `json(iif(json_type(${original}) = 'object', ${filled}, ${original}))`;
  },
  // `json_each` gives a string without its quotes.
  jsonText: (json, change, isItem) =>
    isItem ? change(json) : `json(json_quote(${change(`(${json} ->> '$')`)}))`,
  eachItem: (list, alias, change) =>
    `json(iif(json_type(${list}) = 'array', (select json_group_array(${change(`${alias}.value`)}) from json_each(${list}) as ${alias}), ${list}))`,
  orElse: (value, json) => `json(coalesce(nullif(${value}, 'null'), ${json}))`,
};

export const sqliteMigrations: MigrationPlanner = {
  ddl: sqliteDdl,
  columnType: sqliteType,
  plan,
  // Defaults are kept or dropped when the migration is applied.
  hasDefault: () => false,
};

function plan(change: SchemaChange): string[] {
  const kept = keptTables(change);
  const renamed = new Map(kept.map(({ old, next }) => [old.name, next.name]));
  const plans = kept.map((table) => {
    const isInPlace = canAlter(table, renamed);
    const [before, after] = [sqliteDdl.attachments(table.old), sqliteDdl.attachments(table.next)];
    const unchanged = unchangedAttachments(sqliteDdl, table, []);

    // A table that is rebuilt loses its indexes.
    return {
      drops: except(before, unchanged),
      changes: [...alterations(table, isInPlace), ...(isInPlace ? [] : rebuild(table))],
      additions: isInPlace ? except(after, unchanged) : after,
    };
  });
  return [
    ...plans.flatMap(({ drops }) => drops.map(({ drop }) => drop)),
    ...dropAndRenameTables(change),
    ...createSchema(
      sqliteDdl,
      change.tables.filter(({ old }) => !old).map(({ next }) => next),
    ),
    ...plans.flatMap(({ changes, additions }) => [...changes, ...createStatements(additions)]),
  ];
}

/** Whether `alter table` can make all the changes. */
function canAlter(table: KeptTable, renamed: ReadonlyMap<string, string>): boolean {
  const isAlterable = table.pairs.every((pair) => {
    const { old, next: column } = pair;
    if (!old) return column.optional === true || hasConstantBackfill(pair);
    const references = old.references && {
      ...old.references,
      table: renamed.get(old.references.table) ?? old.references.table,
    };
    return (
      isUntouched(pair) &&
      sqliteColumn({ ...old, name: column.name, references }) === sqliteColumn(column)
    );
  });
  return isAlterable && Object.keys(table.dropped).length === 0 && !hasNewKey(table);
}

/**
 * Before a rebuild, these statements rename the columns, so that SQLite updates views, triggers and
 * indexes too.
 */
function alterations({ pairs, dropped, next }: KeptTable, isInPlace: boolean): string[] {
  const alter = `alter table ${identifier(next.name)}`;
  const renames = [
    ...Object.values(dropped).map(({ name }) => [name, droppedName(name)] as const),
    ...safeRenames(pairs.flatMap((it) => (it.old ? [[it.old.name, it.next.name] as const] : []))),
  ];
  // A default lets an older server, which does not know the column, keep creating records.
  const definition = (pair: ColumnChange) =>
    isInPlace
      ? sqliteColumn(pair.next) +
        (hasConstantBackfill(pair) ? ` default ${backfillValue(pair, valueSql)}` : "")
      : `${identifier(pair.next.name)} ${sqliteType(pair.next)}`;
  return [
    ...renames.map(
      ([from, to]) => `${alter} rename column ${identifier(from)} to ${identifier(to)}`,
    ),
    ...pairs.filter(({ old }) => !old).map((it) => `${alter} add column ${definition(it)}`),
  ];
}

function rebuild({ pairs, next }: KeptTable): string[] {
  const [name, temporaryName] = [identifier(next.name), rebuiltTable];
  const values = pairs.map((pair) => {
    // The column is qualified, so that no name inside a subquery can shadow it.
    const kept = convertedValue(pair, valueSql, `${name}.${identifier(pair.next.name)}`);
    const fallback = needsBackfill(pair) ? backfillValue(pair, valueSql) : undefined;
    // SQLite would generate a number for a null integer key, but it rejects a string, so the
    // migration fails.
    const isRowId = next.key.join() === pair.name && sqliteType(pair.next) === "integer";
    const isNumbered = pair.next.increment && kept === undefined;
    const last =
      fallback ?? (isRowId && needsBackfill(pair) && !isNumbered ? "'no key'" : undefined);
    return kept !== undefined && last !== undefined
      ? `coalesce(${kept}, ${last})`
      : (kept ?? last ?? "null");
  });
  const keepsCounter = pairs.some((it) => it.next.increment && it.old?.increment);
  return [
    sqliteDdl.createTable({ ...next, name: temporaryName }),
    // The counter is copied, so that the ids of deleted records are not reused.
    ...(keepsCounter
      ? [
          `insert into sqlite_sequence select '${temporaryName}', seq from sqlite_sequence where name = ${textLiteral(next.name)}`,
        ]
      : []),
    `insert into ${identifier(temporaryName)} select\n  ${values.join(",\n  ")}\nfrom ${name}`,
    `drop table ${name}`,
    `alter table ${identifier(temporaryName)} rename to ${name}`,
  ];
}
