import type { CommonTableExpr, SelectStmt, WithClause } from "libpg-query";
import { located, refuse } from "../query-error.js";
import type { Named } from "../schema.js";
import { type CommonTable, itemAt, type Select } from "../tree.js";
import { contentsOf, isWindowed, leavesOf, preservedLeavesOf, somePart } from "../walk.js";
import { castTo, expectType } from "./coercion.js";
import { renamed } from "./from.js";
import type { Scope } from "./scope.js";
import { checkAlike } from "./set-operations.js";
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

function bindCommonTable(
  node: CommonTableExpr,
  mayRecur: boolean,
  outer: Scope,
): { table: CommonTable; scope: Scope } {
  const { binder } = outer;
  if (node.search_clause ?? node.cycle_clause)
    refuse("There is no search or cycle. Carry a depth or a path in a column.");
  const statement = selectIn(node.ctequery);
  const id = binder.nextId();
  const declare = (table: CommonTable, given: readonly Named[]) => {
    binder.lineage.addCommonTable(table);
    const name = node.ctename ?? "";
    const types = table.select.columns.map((it) => it.type);
    const declared = { name, aliases: [], id, types, names: renamed(given, node.aliascolnames) };
    const commonTables = [declared, ...outer.commonTables.filter((it) => it.name !== name)];
    return { table, scope: { ...outer, commonTables } };
  };
  if (!mayRecur || !mentionsTable(statement, node.ctename)) {
    const { select, names } = binder.select(statement, outer);
    return declare({ id, select }, names);
  }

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
  const { scope } = declare({ id, select, step: select }, start.names);
  const step = bindStep(rarg, select, id, scope);
  // Some engines would tell 1.0 from 1.00 here.
  if (!all && step.columns.some((it) => /numeric|interval/.test(it.type) && it.kind !== "column"))
    refuse("A recursive query that computes decimals or intervals needs union all.");
  return declare({ id, select, step, isDistinct: !all }, start.names);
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
  checkAlike([start.columns, select.columns], "union", binder);
  const columns = select.columns.map((it, at) => {
    const { type } = itemAt(start.columns, at);
    return type === "integer" && it.type === "bigint"
      ? castTo(type, it, binder.environment)
      : expectType(type, it, `column ${at + 1}, as the first select has it`, binder.environment);
  });
  return { ...select, columns };
}
