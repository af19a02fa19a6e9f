import type { Node, SelectStmt } from "libpg-query";
import { located, refuse } from "../query-error.js";
import { type Expression, itemAt } from "../tree.js";
import { somePart } from "../walk.js";
import { castTo } from "./coercion.js";
import { bindCommonTables } from "./common-tables.js";
import { derive } from "./derived.js";
import { bindPlainSelect, bindSortKey } from "./plain-select.js";
import { type BoundSelect, plainScope, type Scope, scopeInside } from "./scope.js";
import { bindSetOperation, bindValues } from "./set-operations.js";
import { locationOf } from "./syntax.js";
import { bindSortKeys } from "./windows.js";

export function bindSelect(statement: SelectStmt, outer: Scope): BoundSelect {
  const { intoClause, lockingClause, limitOption, limitCount, limitOffset } = statement;
  if (intoClause) refuse("Nothing is written here. Leave out into.", intoClause.rel?.location);
  if (lockingClause) refuse("A query locks no rows. Leave out for update or for share.");
  if (limitOption === "LIMIT_OPTION_WITH_TIES")
    refuse("There is no with ties. Filter by rank() over (order by …).", locationOf(limitCount));
  const { tables, scope } = bindCommonTables(statement.withClause ?? {}, scopeInside(outer));
  const { select, names } = bindBody(statement, scope);
  const all = [...tables, ...(select.with ?? [])];
  return {
    names,
    select: {
      ...select,
      with: all.length > 0 ? all : undefined,
      orderBy: select.orderBy?.length ? select.orderBy : undefined,
      limit: limitCount && bindCount(limitCount, "limit", scope),
      offset: limitOffset && bindCount(limitOffset, "offset", scope),
    },
  };
}

function bindBody(statement: SelectStmt, scope: Scope): BoundSelect {
  const { valuesLists, larg, sortClause } = statement;
  if (!valuesLists && !larg) return bindPlainSelect(statement, scope);
  const { select, names } = valuesLists
    ? bindValues(valuesLists, scope)
    : bindSetOperation(statement, scope);
  if (!sortClause) return { select, names };
  const rows = derive(scope.binder, select);
  const columns = rows.columns.map((value, at) => ({ ...itemAt(names, at), value }));
  const sortScope = plainScope({ ...scope, columns, outputs: columns }, "this order by");
  return {
    names,
    select: { ...rows, orderBy: bindSortKeys(sortClause, (it) => bindSortKey(it, sortScope)) },
  };
}

function bindCount(node: Node, clause: string, scope: Scope): Expression {
  return located(locationOf(node), () => {
    const count = scope.binder.value(node, plainScope(scope, clause));
    if (somePart(count, (it) => it.kind === "column" || "select" in it))
      refuse(`${clause} needs a number. For a computed count, filter by row_number() over (…).`);
    return castTo("bigint", count, scope.binder.environment);
  });
}
