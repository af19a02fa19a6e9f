import { castTo, identity, postgresDdl, postgresType } from "../runtime/postgres/ddl.js";
import { createStatements, identifier, textLiteral } from "../runtime/schema/layout.js";
import { lacking } from "./attachments.js";
import { type ColumnPair, type Difference, type KeptTable, keptTables } from "./pairs.js";
import { safeRenames } from "./renames.js";
import { carried, filler, needsFiller, type Spelling } from "./values.js";

const spelling: Spelling = {
  now: "now()",
  uuid: "gen_random_uuid()",
  bytes: (digits) => `decode('${digits}', 'hex')`,
  convert(value, old, next, conversion) {
    if (conversion === "wrapped")
      return `case when ${value} is not null then jsonb_build_array(${value}) end`;
    // Through its text, a double keeps every digit that it has.
    const exact = old.type === "number" ? `${value}::text::numeric` : value;
    if (conversion === "widened" || next.type === "number") return exact + castTo(next);
    const most = next.type === "integer" ? Number.MAX_SAFE_INTEGER : 2n ** 63n - 1n;
    const fitting = `case when ${exact}::numeric % 1 = 0 and abs(${exact}::numeric) <= ${most} then ${exact}::bigint end`;
    return old.type === "text"
      ? `case when ${value} ~ '^(0|-?[1-9][0-9]*)$' then ${fitting} end`
      : fitting;
  },
  part: (object, key) => `(${object} -> ${textLiteral(key)})`,
  object(original, members) {
    // A function takes at most 100 arguments.
    const calls = Array.from(
      { length: Math.ceil(members.length / 50) || 1 },
      (_, at) => `jsonb_build_object(${members.slice(at * 50, at * 50 + 50).join(", ")})`,
    );
    return `case when jsonb_typeof(${original}) = 'object' then ${calls.join(" || ")} end`;
  },
  eachItem: (list, alias, change) =>
    `case when jsonb_typeof(${list}) = 'array' then (select coalesce(jsonb_agg(${change(`${alias}.value`)} order by ${alias}.position), '[]') from jsonb_array_elements(${list}) with ordinality as ${alias} (value, position)) end`,
  orElse: (value, json) => `coalesce(nullif(${value}::jsonb, 'null'), ${json}::jsonb)`,
};

export function postgresStatements(difference: Difference): string[] {
  const kept = keptTables(difference);
  const before = kept.flatMap(({ old }) => postgresDdl.attachments(old));
  const after = difference.tables.flatMap(({ next }) => postgresDdl.attachments(next));

  // An index or a key goes with its column, and a foreign key with the key that it points to.
  const rebuilt = kept.filter(
    (table) =>
      table.pairs.some(
        (it) =>
          it.old &&
          (it.old.name !== it.next.name || carried(it, spelling) !== identifier(it.old.name)) &&
          isAttached(table, it),
      ) || table.old.key.join() !== table.next.key.join(),
  );
  const referring = kept.flatMap(({ old }) =>
    postgresDdl
      .attachments(old)
      .filter(
        (it) =>
          it.isForeignKey &&
          rebuilt.some((table) => it.create.includes(`references ${identifier(table.old.name)}`)),
      ),
  );
  const lasting = lacking(lacking(before, lacking(before, after)), [
    ...rebuilt.flatMap(({ old }) => postgresDdl.attachments(old)),
    ...referring,
  ]);
  return [
    ...lacking(before, lasting).map(({ drop }) => drop),
    ...Object.values(difference.dropped).map(
      ({ name }) => `drop table ${identifier(name)} cascade`,
    ),
    ...safeRenames(kept.map(({ old, next }) => [old.name, next.name])).map(
      ([from, to]) => `alter table ${identifier(from)} rename to ${identifier(to)}`,
    ),
    ...difference.tables.filter(({ old }) => !old).map(({ next }) => postgresDdl.createTable(next)),
    ...kept.flatMap(alterations),
    ...createStatements(lacking(after, lasting)),
  ];
}

function isAttached({ old }: KeptTable, { oldName, old: column }: ColumnPair): boolean {
  return (
    column?.references !== undefined ||
    [old.key, ...old.unique, ...old.indexes].flat().some((path) => path.split(".")[0] === oldName)
  );
}

function alterations({ next, pairs, dropped }: KeptTable): string[] {
  const table = identifier(next.name);
  const isKept = (pair: ColumnPair) => carried(pair, spelling) !== undefined;
  const gone = [
    ...Object.values(dropped),
    ...pairs.flatMap((it) => (it.old && !isKept(it) ? [it.old] : [])),
  ];
  const renames = safeRenames(
    pairs.flatMap((it) => (it.old && isKept(it) ? [[it.old.name, it.next.name] as const] : [])),
  );
  return [
    ...gone.map(({ name }) => `alter table ${table} drop column ${identifier(name)}`),
    ...renames.map(
      ([from, to]) => `alter table ${table} rename column ${identifier(from)} to ${identifier(to)}`,
    ),
    ...pairs.flatMap((pair) => columnChanges(table, pair)),
  ];
}

function columnChanges(table: string, pair: ColumnPair): string[] {
  const { next } = pair;
  const column = identifier(next.name);
  const alter = `alter table ${table} alter column ${column}`;
  const value = carried(pair, spelling, `${table}.${column}`);
  const old = value === undefined ? undefined : pair.old;
  if (!old && next.increment)
    return [`alter table ${table} add column ${column} ${postgresType(next)} ${identity}`];

  const fallback = needsFiller(pair, false) ? filler(pair, spelling) : undefined;
  const isRetyped =
    old && (old.type !== next.type || old.list !== next.list) && !(old.list && next.list);
  const mayHoldNull = !old || old.optional === true || (isRetyped && needsFiller(pair, false));
  const counter = `pg_get_serial_sequence(${textLiteral(table)}, ${textLiteral(next.name)})`;
  const statements = [
    !old && `alter table ${table} add column ${column} ${postgresType(next)}`,
    old?.increment && !next.increment && `${alter} drop identity`,
    old && !old.optional && (next.optional ?? mayHoldNull) && `${alter} drop not null`,
    isRetyped && `${alter} type ${postgresType(next)} using ${carried(pair, spelling, column)}`,
    old &&
      !isRetyped &&
      value !== `${table}.${column}` &&
      `update ${table} set ${column} = ${value}`,
    fallback !== undefined && `update ${table} set ${column} = ${fallback} where ${column} is null`,
    !next.optional && mayHoldNull && `${alter} set not null`,
    ...(next.increment && !old?.increment
      ? [
          `${alter} add ${identity}`,
          `select setval(${counter}, max(${column})) from ${table} having max(${column}) > 0`,
        ]
      : []),
  ];
  return statements.filter((statement) => typeof statement === "string");
}
