import {
  createSchema,
  createStatements,
  identifier,
  textLiteral,
} from "../runtime/schema/layout.js";
import { jsonPath, sqliteColumn, sqliteDdl, sqliteType } from "../runtime/sqlite/ddl.js";
import { lacking } from "./attachments.js";
import { type Difference, hasNewKey, type KeptTable, keptTables } from "./pairs.js";
import { safeRenames } from "./renames.js";
import { carried, filler, needsFiller, type Spelling } from "./values.js";

const hex = (bytes: number) => `hex(randomblob(${bytes}))`;

const spelling: Spelling = {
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
    return old.type === "number"
      ? `decimal_text(${value})`
      : `cast(${value} as ${sqliteType(next)})`;
  },
  part: (object, key) => `(${object} -> ${jsonPath([key])})`,
  object: (original, members) =>
    `json(iif(json_type(${original}) = 'object', json_object(${members.join(", ")}), null))`,
  eachItem: (list, alias, change) =>
    `json(iif(json_type(${list}) = 'array', (select json_group_array(${change(`${alias}.value`)}) from json_each(${list}) as ${alias}), null))`,
  orElse: (value, json) => `json(coalesce(nullif(${value}, 'null'), ${json}))`,
};

export function sqliteStatements(difference: Difference): string[] {
  const kept = keptTables(difference);
  const renamed = new Map(kept.map(({ old, next }) => [old.name, next.name]));
  const plans = kept.map((table) => {
    const alterations = inPlace(table, renamed);
    const [before, after] = [sqliteDdl.attachments(table.old), sqliteDdl.attachments(table.next)];

    // A table that is rebuilt loses its indexes.
    return {
      drops: lacking(before, after),
      changes: alterations ?? rebuild(table),
      additions: alterations ? lacking(after, before) : after,
    };
  });
  return [
    ...plans.flatMap(({ drops }) => drops.map(({ drop }) => drop)),
    ...Object.values(difference.dropped).map(({ name }) => `drop table ${identifier(name)}`),
    ...safeRenames([...renamed]).map(
      ([from, to]) => `alter table ${identifier(from)} rename to ${identifier(to)}`,
    ),
    ...createSchema(
      sqliteDdl,
      difference.tables.filter(({ old }) => !old).map(({ next }) => next),
    ),
    ...plans.flatMap(({ changes, additions }) => [...changes, ...createStatements(additions)]),
  ];
}

/** The statements that alter a table, if SQLite has some for all that changes. */
function inPlace(table: KeptTable, renamed: ReadonlyMap<string, string>): string[] | undefined {
  const { pairs, dropped, next } = table;
  const isAlterable = pairs.every((pair, at) => {
    const { old, next: column } = pair;
    if (!old)
      return (
        column.optional &&
        filler(pair, spelling) === undefined &&
        pairs.slice(at).every((it) => !it.old)
      );
    const references = old.references && {
      ...old.references,
      table: renamed.get(old.references.table) ?? old.references.table,
    };
    const isSame = sqliteColumn({ ...old, name: column.name, references }) === sqliteColumn(column);
    return isSame && carried(pair, spelling) === identifier(old.name);
  });
  if (!isAlterable || Object.keys(dropped).length > 0 || hasNewKey(table)) return undefined;
  const alter = `alter table ${identifier(next.name)}`;
  const renames = safeRenames(
    pairs.flatMap((it) => (it.old ? [[it.old.name, it.next.name] as const] : [])),
  );
  return [
    ...renames.map(
      ([from, to]) => `${alter} rename column ${identifier(from)} to ${identifier(to)}`,
    ),
    ...pairs.filter(({ old }) => !old).map((it) => `${alter} add column ${sqliteColumn(it.next)}`),
  ];
}

function rebuild(table: KeptTable): string[] {
  const { pairs, next } = table;
  const [name, spare] = [identifier(next.name), "_mcpgen_new"];
  const values = pairs.map((pair) => {
    // Qualified, so that no name inside a subquery can hide it.
    const kept = carried(pair, spelling, `${name}.${identifier(pair.old?.name ?? "")}`);
    const fallback = needsFiller(pair, false) ? filler(pair, spelling) : undefined;
    return kept !== undefined && fallback !== undefined
      ? `coalesce(${kept}, ${fallback})`
      : (kept ?? fallback ?? "null");
  });
  const keepsCounter = pairs.some((it) => it.next.increment && it.old?.increment);
  return [
    sqliteDdl.createTable({ ...next, name: spare }),
    // The counter goes along, so that the ids of deleted records are not given out again.
    ...(keepsCounter
      ? [
          `insert into sqlite_sequence select '${spare}', seq from sqlite_sequence where name = ${textLiteral(next.name)}`,
        ]
      : []),
    `insert into ${identifier(spare)} select\n  ${values.join(",\n  ")}\nfrom ${name}`,
    `drop table ${name}`,
    `alter table ${identifier(spare)} rename to ${name}`,
  ];
}
