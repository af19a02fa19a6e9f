import type { Node } from "libpg-query";
import type { Fields } from "../../values/field.js";
import { isObject } from "../../values/json.js";
import { parsePath } from "../../values/path-parser.js";
import type { Table } from "../../values/table.js";
import type { Parser } from "../parser.js";
import { indexOfByte, QueryError, refuse } from "../query-error.js";
import { reservedWords } from "../reserved-words.js";
import { sqlTypeOf } from "../schema.js";
import { type Column, type Expression, recordSource } from "../tree.js";
import { contentsOf, isGroupAggregate, rewrite } from "../walk.js";
import { createBinder, withNumberedInputs } from "./index.js";
import type { Binder, Scope } from "./scope.js";
import { builtInName, locationOf, namesIn } from "./syntax.js";

export interface RecordOptions {
  readonly table: Table;
  /** An IANA name. */
  readonly timeZone: string;
  /** What `:name` can stand for. Without this, the text has no inputs. */
  readonly inputs?: Fields | undefined;
  /** Returns the path that these names mean, or throws a `QueryError`. */
  readonly pathOf: (names: readonly string[]) => string;
}

const selectPrefix = "select ";

/**
 * Binds an expression over one record of a table. Its columns are paths, and each aggregate runs
 * over the relation that its paths lead through. Throws a `QueryError`, whose position is an index
 * of `text`.
 */
export function bindRecordExpression(
  parse: Parser,
  text: string,
  { table, timeZone, inputs, pathOf }: RecordOptions,
): Expression {
  try {
    const { plain, original } = withoutReservedQualifiers(text);
    if (/^\s*select\b/i.test(text)) refuse("Write only the expression, without select.");
    const { numbered, inputs: parameters } = withNumberedInputs(selectPrefix + plain, inputs);
    const node = onlyValueOf(parse, numbered);
    refuseSubqueriesAndWindows(node);
    const counted = countedNames(node);
    const schema = [{ name: "record", aliases: [], table, columns: [] }];
    const binder = createBinder({ schema, timeZone }, parameters);
    binder.lineage.add({ kind: "table", id: recordSource, table: "record" });
    const scope: Scope = {
      binder,
      outer: undefined,
      commonTables: [],
      relations: [],
      columns: [],
      clause: "an expression",
      allowsAggregates: true,
      resolve(names) {
        const name = pathOf(names.map((it) => original.get(it) ?? it));
        const { field, column, table: owner } = parsePath(table, name);
        if (owner.relations?.[column.name] && !counted.includes(names.join(".")))
          refuse(`${name} is a relation. Write count(${name}), or name a field of its records.`);
        const value: Column = {
          kind: "column",
          type: sqlTypeOf(field),
          source: recordSource,
          name,
        };
        return { name, aliases: [], value };
      },
    };
    const value = binder.value(node, scope, 0);
    checkRelations(value, table, binder);
    return value;
  } catch (error) {
    if (error instanceof QueryError)
      error.position = indexOfByte(text, (error.position ?? 0) - selectPrefix.length);
    throw error;
  }
}

/** Lets `order.total` stand without quotes. Each such word gets a stand-in of the same length. */
function withoutReservedQualifiers(text: string) {
  const original = new Map<string, string>();
  const plain = text.replace(/'[^']*'|"[^"]*"|\b[a-z_]+(?=\.[a-z_"])/gi, (word) => {
    if (!reservedWords.has(word.toLowerCase())) return word;
    const standIn = `${word.slice(0, -1).toLowerCase()}$`;
    original.set(standIn, word);
    return standIn;
  });
  return { plain, original };
}

function onlyValueOf(parse: Parser, text: string): Node {
  const { targetList = [], limitOption: _limit, op: _op, ...clauses } = parse(text);
  const [target, another] = targetList;
  const { name, val } = target && "ResTarget" in target ? target.ResTarget : {};
  if (!val || another || name !== undefined || Object.keys(clauses).length > 0)
    refuse("This is not one expression. An operator may be missing, and no clause may follow it.");
  return val;
}

const isNode = (value: unknown): value is Node => isObject(value);

/** Returns every node of a syntax tree, outermost first. */
function nodesIn(value: unknown): Node[] {
  if (typeof value !== "object" || value === null) return [];
  const inner = Object.values(value).flatMap(nodesIn);
  return isNode(value) ? [value, ...inner] : inner;
}

function refuseSubqueriesAndWindows(root: Node): void {
  for (const node of nodesIn(root)) {
    if ("SubLink" in node)
      refuse(
        "An expression has no subqueries. Declare a relation, and write an aggregate over it.",
        locationOf(node),
      );
    if ("FuncCall" in node && node.FuncCall.over)
      refuse(
        "An expression sees one record, so it has no window. Write a report.",
        locationOf(node),
      );
  }
}

/** Returns the names that stand alone in a `count`. */
function countedNames(root: Node): string[] {
  return nodesIn(root)
    .flatMap((it) => ("FuncCall" in it ? [it.FuncCall] : []))
    .flatMap(({ funcname, args = [] }) => (builtInName(funcname) === "count" ? args : []))
    .flatMap((it) => ("ColumnRef" in it ? [namesIn(it.ColumnRef.fields).join(".")] : []));
}

function checkRelations(root: Expression, table: Table, { mentions }: Binder): void {
  /** Returns the path of the innermost relation that a column leads through, with its dot. */
  const relationOf = (node: Expression): string | undefined => {
    if (node.kind !== "column" || node.source !== recordSource) return undefined;
    const { relations, table: owner, column, columnPath } = parsePath(table, String(node.name));
    const path = owner.relations?.[column.name]
      ? columnPath
      : relations.filter((it) => it.relation).at(-1)?.path;
    return path && `${path}.`;
  };
  rewrite(root, (node, isInSubquery) => {
    if (relationOf(node) !== undefined) {
      const { name = "x", position } = mentions.get(node) ?? {};
      refuse(
        `${name} has a value for each child. Write an aggregate, such as max(${name}).`,
        position,
      );
    }
    if (!isGroupAggregate(node) || isInSubquery) return undefined;
    const inputs = contentsOf(node).expressions.filter(relationOf);
    const [deepest] = inputs
      .flatMap((it) => relationOf(it) ?? [])
      .sort((a, b) => b.length - a.length);
    if (deepest === undefined) {
      const [relation = "lines"] = Object.keys(table.relations ?? {});
      refuse(`An aggregate runs over a relation. Name one in it, as in count(${relation}).`);
    }
    const stray = inputs.find((it) => !deepest.startsWith(relationOf(it) ?? ""));
    if (stray)
      refuse(
        "One aggregate cannot run over two relations. Write an aggregate for each.",
        mentions.get(stray)?.position,
      );
    return node;
  });
}
