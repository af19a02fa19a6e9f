import { sql } from "kysely";
import { ToolError } from "../common/errors.js";
import { memoPerOwner } from "../common/memo.js";
import { ownFieldsOf } from "../values/dependencies.js";
import type { Json, Values } from "../values/json.js";
import { groupByRelation, type RelationPaths } from "../values/path-parser.js";
import { columnOf, defaultChildLimit } from "../values/table.js";
import { positionOf, valueAtPosition } from "./cursor.js";
import type { Database, SqlValue } from "./database.js";
import type { Expressions } from "./expressions.js";
import { orderingFor } from "./paging.js";
import { flaggableInputs, pathsWithFlagSet, unreadableFlag } from "./query-filter.js";
import { hole, template } from "./template.js";

/** Each key is bound at most twice, which keeps a statement within every engine's limit. */
const keysPerStatement = 10_000;
const maxChildren = 100_000;

const plans = memoPerOwner<ReturnType<typeof planOf>>();

/**
 * The children are ranked first, and only those within the limit are joined to what they refer to
 * and have their fields computed.
 */
function planOf(
  owner: Expressions,
  { toMany: { relation }, paths, isBare }: RelationPaths,
  limit: number,
) {
  const children = owner.childrenOf(relation);
  const { table: source } = children;
  const { table } = source;
  const columns = source.visible([...new Set([...(isBare ? source.wholeRecord : []), ...paths])]);
  const names = [...new Set(columns.map((path) => source.columnPath(path)))];
  const flagged = flaggableInputs(source, columns);

  // The parents' own keys are selected, as a child's reference may equal one without being the same.
  const parents = owner.unrestricted;
  const key = parents.indexable(parents.table.key.join());
  const keys = sql`select distinct ${key} as parent ${parents.rows([], [sql`${key} in (${hole(0)})`])}`;
  const parent = sql`_mcpgen_parents.parent`;
  const { steps, order } = orderingFor(source, relation.sort);
  const kept = ownFieldsOf(table, [...names, ...source.rulePaths]).map((name) =>
    sql.id(table.name, columnOf(table, name)),
  );
  const ranked = sql`
    select ${sql.join([...kept, parent])} as _mcpgen_parent,
      count(*) over (partition by ${parent}) as _mcpgen_total,
      row_number() over (partition by ${parent} order by ${order}) as _mcpgen_place
    ${children.rows(
      steps.map(({ path }) => path),
      [sql`${parent} = ${children.parent}`],
      sql`(${keys}) as _mcpgen_parents cross join ${children.source((it) => sql`${it} in (${keys})`)}`,
    )}`;
  const selected = [
    sql`_mcpgen_parent, _mcpgen_total`,
    ...(names.length > 0 ? [source.selection(names)] : []),
    ...flagged.map((path) => unreadableFlag(source, path)),
  ];
  const rows = source.rows(
    names,
    [sql`_mcpgen_place <= ${sql.lit(limit)}`],
    sql`(${ranked}) as ${sql.id(table.name)}`,
  );
  return {
    source,
    columns,
    flagged,
    decode: source.decoder(names),
    select: template(
      source.dialect,
      sql`select ${sql.join(selected)} ${rows} order by _mcpgen_place limit ${sql.lit(maxChildren + 1)}`,
    ),
  };
}

/**
 * Gives records the children that the paths lead to, with one statement for each relation. Until
 * then, a record holds the key that they refer to. Returns the computed paths that met unreadable
 * values. A list may be as long as `minLimit`, whatever its relation's limit is.
 */
export async function addChildren(
  database: Database,
  source: Expressions,
  records: readonly Values[],
  paths: readonly string[],
  minLimit = 0,
): Promise<string[]> {
  const unreadable: string[] = [];
  for (const group of groupByRelation(source.table, paths)) {
    const { path, name, owner, relation } = group.toMany;
    const limit = Math.max(relation.limit ?? defaultChildLimit, minLimit);
    const parents = source.forTable(owner);
    const plan = plans(parents, JSON.stringify([name, group.paths, group.isBare, limit]), () =>
      planOf(parents, group, limit),
    );
    const keys = new Map<string, Json>();
    for (const { [path]: key } of records)
      if (key !== undefined) keys.set(JSON.stringify(key), key);

    const rows: SqlValue[][] = [];
    const values = [...keys.values()].map(valueAtPosition);
    for (let at = 0; at < values.length; at += keysPerStatement) {
      const some = sql.join(values.slice(at, at + keysPerStatement));
      for (const row of await database.query(plan.select(some))) rows.push(row);
      if (rows.length > maxChildren) throw tooManyChildren(path);
    }
    const lists = new Map<string, { items: Values[]; total: number }>();
    const children = rows.map(([parent = null, total, ...cells]) => {
      const key = JSON.stringify(positionOf(parent));
      const list = lists.get(key) ?? { items: [], total: Number(total) };
      const child = plan.decode(cells);
      lists.set(key, list);
      list.items.push(child);
      return child;
    });
    const inner = await addChildren(database, plan.source, children, plan.columns);
    for (const it of [...pathsWithFlagSet(plan.flagged, rows), ...inner])
      unreadable.push(`${path}.${it}`);
    for (const record of records) {
      if (record[path] === undefined) continue;
      const { items = [], total = 0 } = lists.get(JSON.stringify(record[path])) ?? {};
      record[path] = { columns: [...plan.columns], items, total };
    }
  }
  return unreadable;
}

function tooManyChildren(path: string): ToolError {
  return new ToolError(
    "invalid_input",
    `This would read more than ${maxChildren} records of ${path}. Ask for a smaller page.`,
  );
}
