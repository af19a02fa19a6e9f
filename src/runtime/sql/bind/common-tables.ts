import type { CommonTableExpr, SelectStmt, WithClause } from "libpg-query";
import { located, refuse } from "../query-error.js";
import type { Named } from "../schema.js";
import { type CommonTable, itemAt, type Select } from "../tree.js";
import { contentsOf, isWindowed, leavesOf, preservedLeavesOf, somePart } from "../walk.js";
import { castTo, expectType } from "./coercion.js";
import { renamed } from "./from.js";
import type { Scope } from "./scope.js";
import { requireSameColumns } from "./set-operations.js";
import { selectIn } from "./syntax.js";

/** Binds a `with`. Each table can use those before it. */
export function bindCommonTables(
  { ctes = [], recursive = false }: WithClause,
  outer: Scope,
): { tables: CommonTable[]; scope: Scope } {
  let scope = outer;
  const tables: CommonTable[] = [];
  for (const node of ctes.map((it) => ("CommonTableExpr" in it ? it.CommonTableExpr : {}))) {
    const bound = located(node.location, () => {
      if (
        scope.commonTables.some(
          (it) => it.name === node.ctename && tables.some(({ id }) => id === it.id),
        )
      )
        refuse(`Two queries in with are called ${node.ctename}.`);
      return bindCommonTable(node, recursive, scope);
    });
    tables.push(bound.table);
    scope = bound.scope;
  }
  return { tables, scope };
}

interface BoundCommonTable {
  readonly table: CommonTable;
  /** The scope in which its name is known. */
  readonly scope: Scope;
}

function bindCommonTable(node: CommonTableExpr, mayRecur: boolean, outer: Scope): BoundCommonTable {
  const { binder } = outer;
  if (node.search_clause ?? node.cycle_clause)
    refuse("There is no search or cycle. Carry a depth or a path in a column.");
  const statement = selectIn(node.ctequery);
  const id = binder.nextId();
  if (mayRecur && mentionsTable(statement, node.ctename))
    return bindRecursiveTable(node, statement, id, outer);
  const { select, names } = binder.select(statement, outer);
  return declare(node, { id, select }, names, outer);
}

function declare(
  { ctename: name = "", aliascolnames }: CommonTableExpr,
  table: CommonTable,
  columns: readonly Named[],
  outer: Scope,
): BoundCommonTable {
  outer.binder.lineage.addCommonTable(table);
  const types = table.select.columns.map((it) => it.type);
  const names = renamed(columns, aliascolnames);
  const declared = { name, aliases: [], id: table.id, types, names };
  const commonTables = [declared, ...outer.commonTables.filter((it) => it.name !== name)];
  return { table, scope: { ...outer, commonTables } };
}

function bindRecursiveTable(
  node: CommonTableExpr,
  statement: SelectStmt,
  id: number,
  outer: Scope,
): BoundCommonTable {
  const { binder } = outer;
  const {
    op,
    all,
    larg = {},
    rarg = {},
    withClause,
    sortClause,
    limitCount,
    limitOffset,
  } = statement;
  if (
    op !== "SETOP_UNION" ||
    (withClause ?? sortClause ?? limitCount ?? limitOffset) ||
    mentionsTable(larg, node.ctename)
  )
    refuse(
      "A recursive query is a first select, union all, and one select that uses the query's own name.",
    );
  const start = binder.select(larg, outer);
  const columns = start.select.columns.map((it) => castTo(it.type, it, binder.environment));
  const select = { ...start.select, columns };
  const { scope } = declare(node, { id, select, step: select }, start.names, outer);
  const step = bindStep(rarg, select, id, scope);
  // Some engines would tell 1.0 from 1.00 here.
  if (!all && step.columns.some((it) => /numeric|interval/.test(it.type) && it.kind !== "column"))
    refuse("A recursive query that computes decimals or intervals needs union all.");
  return declare(node, { id, select, step, isDistinct: !all }, start.names, outer);
}

function mentionsTable(statement: SelectStmt, name: string | undefined): boolean {
  return JSON.stringify(statement).includes(`{"RangeVar":{"relname":${JSON.stringify(name)}`);
}

function bindStep(statement: SelectStmt, start: Select, id: number, scope: Scope): Select {
  const { binder } = scope;
  const { select } = binder.select(statement, scope);
  const isSelf = (it: { kind: string; table?: unknown }) => it.kind === "common" && it.table === id;
  const uses = contentsOf(select)
    .selects.flatMap((it) => leavesOf(it.from))
    .filter(isSelf);
  const isPlain =
    !(select.with?.length || select.orderBy?.length || select.limit || select.offset) &&
    !select.columns.some((it) => somePart(it, isWindowed));
  if (uses.length !== 1 || !preservedLeavesOf(select.from).some(isSelf) || !isPlain)
    refuse(
      "The recursive select must have the query's name once in its own from, and no distinct, group, window, order or limit.",
    );
  requireSameColumns([start.columns, select.columns], "union", binder);
  const columns = select.columns.map((it, at) => {
    const { type } = itemAt(start.columns, at);
    return type === "integer" && it.type === "bigint"
      ? castTo(type, it, binder.environment)
      : expectType(type, it, `column ${at + 1}, as the first select has it`, binder.environment);
  });
  return { ...select, columns };
}
