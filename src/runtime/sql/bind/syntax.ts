import type { Node, SelectStmt } from "libpg-query";
import { refuse } from "../query-error.js";

// Readers of the parser's syntax tree. It leaves out every value that is zero, false or empty.

export function namesIn(nodes: readonly Node[] = []): string[] {
  return nodes.map((it) => ("String" in it ? (it.String.sval ?? "") : "*"));
}

/** Returns the name of a function, an operator or a type. Only the standard schema may qualify it. */
export function builtInName(nodes: readonly Node[] | undefined): string {
  const names = namesIn(nodes);
  return (names.length === 2 && names[0] === "pg_catalog" ? names.slice(1) : names).join(".");
}

export function locationOf(node: Node | undefined): number | undefined {
  const [body]: unknown[] = Object.values(node ?? {});
  const location = body instanceof Object && "location" in body ? body.location : undefined;
  return typeof location === "number" ? location : undefined;
}

export function itemsIn(node: Node | undefined): Node[] {
  return node && "List" in node ? (node.List.items ?? []) : [];
}

export function integerIn(node: Node | undefined): number | undefined {
  const literal = node && "A_Const" in node ? node.A_Const.ival : undefined;
  return literal && (literal.ival ?? 0);
}

export function textIn(node: Node | undefined): string | undefined {
  const literal = node && "A_Const" in node ? node.A_Const.sval : undefined;
  return literal && (literal.sval ?? "");
}

/** Returns the name, if the node is a name without a qualifier. */
export function bareNameIn(node: Node | undefined): string | undefined {
  const [only, another] = node && "ColumnRef" in node ? (node.ColumnRef.fields ?? []) : [];
  return only && !another && "String" in only ? only.String.sval : undefined;
}

/** Returns the values of `(a, b)`, or undefined for any other node. */
export function rowIn(node: Node | undefined): Node[] | undefined {
  return node && "RowExpr" in node ? (node.RowExpr.args ?? []) : undefined;
}

export function selectIn(node: Node | undefined): SelectStmt {
  if (node && "SelectStmt" in node) return node.SelectStmt;
  return refuse("Only a select statement runs here, and nothing is written.");
}

/** The grammar reads `user` as a function, though a table or a field may have that name. */
export function isUserKeyword(node: Node | undefined): boolean {
  return (
    node !== undefined && "SQLValueFunction" in node && node.SQLValueFunction.op === "SVFOP_USER"
  );
}

/** Returns the name that PostgreSQL gives a column without an alias. */
export function defaultNameOf(node: Node | undefined): string | undefined {
  if (!node) return undefined;
  if ("ColumnRef" in node) return namesIn(node.ColumnRef.fields).at(-1);
  if ("A_Indirection" in node) return namesIn(node.A_Indirection.indirection).at(-1);
  if ("FuncCall" in node) return namesIn(node.FuncCall.funcname).at(-1);
  if ("TypeCast" in node)
    return defaultNameOf(node.TypeCast.arg) ?? namesIn(node.TypeCast.typeName?.names).at(-1);
  if ("CaseExpr" in node) return defaultNameOf(node.CaseExpr.defresult) ?? "case";
  if ("CoalesceExpr" in node) return "coalesce";
  if ("MinMaxExpr" in node) return node.MinMaxExpr.op === "IS_LEAST" ? "least" : "greatest";
  if ("SQLValueFunction" in node) return node.SQLValueFunction.op?.slice(6).toLowerCase();
  if ("A_Expr" in node) return node.A_Expr.kind === "AEXPR_NULLIF" ? "nullif" : undefined;
  if (!("SubLink" in node)) return undefined;
  if (node.SubLink.subLinkType === "EXISTS_SUBLINK") return "exists";
  if (node.SubLink.subLinkType !== "EXPR_SUBLINK") return undefined;
  const [target] = selectIn(node.SubLink.subselect).targetList ?? [];
  const { name, val } = target && "ResTarget" in target ? target.ResTarget : {};
  return name ?? defaultNameOf(val);
}
