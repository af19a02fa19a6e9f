import { dependenciesOf } from "../values/dependencies.js";
import { typeTraits } from "../values/field-types.js";
import { type Field, isBinary, mapFields } from "../values/field.js";
import { scalars } from "./functions/index.js";
import { Lineage, type Origin } from "./lineage.js";
import type { NamedTables } from "./schema.js";
import { type BoundQuery, caseResults, type Expression, itemAt, type Select } from "./tree.js";
import type { SqlType } from "./types.js";
import { unitNamed } from "./values/time-units.js";
import { contentsOf, leavesOf } from "./walk.js";

export interface OutputColumn {
  readonly name: string;
  readonly type: SqlType;
  /** How a result shows it. It has no limits, as it describes what is stored. */
  readonly field: Field;
  readonly origin: Origin | undefined;
}

const computedFields: Record<SqlType, Field> = {
  boolean: { type: "boolean" },
  integer: { type: "integer" },
  bigint: { type: "bigint" },
  numeric: { type: "decimal" },
  float: { type: "number" },
  text: { type: "string" },
  uuid: { type: "uuid" },
  date: { type: "date" },
  time: { type: "string" },
  timestamp: { type: "datetime", zone: false },
  timestamptz: { type: "datetime" },
  interval: { type: "string" },
};

function shownAs({ type, values, fields, list, zone, scale }: Field): Field {
  if (isBinary({ type }) && !list)
    return { type: "object", fields: { bytes: { type: "integer" } } };
  const parts =
    fields &&
    mapFields(fields, (it) => ({ ...shownAs(it), ...(it.optional && { optional: true }) }));
  return {
    type,
    ...(values && { values }),
    ...(parts && { fields: parts }),
    ...(list && { list }),
    ...(zone === false && { zone }),
    ...(scale !== undefined && { scale }),
  };
}

/** Infers the fields of a query's result. */
export function outputOf({ names, select }: BoundQuery, tables: NamedTables): OutputColumn[] {
  const lineage = new Lineage(tables, select);
  const inference = new Inference(lineage, select);
  return select.columns.map((node, at) => {
    const origin = lineage.originOf(node);
    const computed = inference.isPlainInteger(node)
      ? computedFields.integer
      : computedFields[node.type];
    const field = origin ? shownAs(origin.field) : computed;
    return {
      name: itemAt(names, at),
      type: node.type,
      field: inference.mayBeNull(node) ? { ...field, optional: true } : field,
      origin,
    };
  });
}

/** Returns the paths that a query reads from each of its tables. */
export function pathsReadBy({ select }: BoundQuery): Map<string, string[]> {
  const { expressions, selects } = contentsOf(select);
  const read = new Map<string, string[]>();
  for (const leaf of selects.flatMap((it) => leavesOf(it.from))) {
    if (leaf.kind !== "table") continue;
    const paths = expressions.flatMap((it) =>
      it.kind === "column" && it.source === leaf.id ? [String(it.name)] : [],
    );
    read.set(leaf.table, [...new Set([...(read.get(leaf.table) ?? []), ...paths])]);
  }
  return read;
}

const keepsWhole = /^(?:[-+*%]|mod|abs|least|greatest|sum|min|max|mode|cast)$/;
const makesWhole = /^(?:round|trunc|floor|ceil|ceiling|sign)\(numeric\)$/;
const fractionalUnits = ["second", "millisecond", "epoch", "julian"];

class Inference {
  readonly #lineage: Lineage;
  /** The aggregates of selects without groups, which may get no row. */
  readonly #overAllRows: Set<Expression>;

  constructor(lineage: Lineage, query: Select) {
    this.#lineage = lineage;
    const ungrouped = contentsOf(query).selects.filter((it) => it.groupBy?.length === 0);
    this.#overAllRows = new Set(ungrouped.flatMap((it) => it.columns));
  }

  /** A count or a year is a JSON number, whatever its type in SQL. What a `bigint` field feeds is not. */
  isPlainInteger(node: Expression): boolean {
    if (node.type !== "integer" && node.type !== "bigint" && node.type !== "numeric") return false;
    const all = (parts: readonly Expression[]) => parts.every((it) => this.isPlainInteger(it));
    if (node.kind === "constant")
      return node.value === null || /^-?\d{1,15}$/.test(String(node.value));
    if (node.kind === "column") {
      const origin = this.#lineage.originOf(node);
      if (origin) return typeTraits[origin.field.type].jsonType === "integer";
      return this.#lineage.isRecursive(node)
        ? node.type === "integer"
        : all(this.#lineage.definitionsOf(node));
    }
    if (node.kind === "subquery") return all(node.select.columns);
    if (!("args" in node)) return node.type === "integer";
    if (node.kind === "case") return all(caseResults(node.args));
    if (node.kind === "coalesce" || node.kind === "window") return all(node.args);
    if (node.kind !== "call" && node.kind !== "aggregate") return false;
    const name = node.id.includes("::") ? "cast" : node.id.replace(/\(.*/, "");
    if (name === "count" || (node.type === "integer" && !keepsWhole.test(name))) return true;
    if (node.type === "integer" && name === "cast") return true;
    if (makesWhole.test(node.id)) return !this.#readsLongNumber(node);
    const [unit] = node.args;
    if (name === "extract" && unit?.kind === "constant")
      return !fractionalUnits.includes(unitNamed(String(unit.value)));
    return (keepsWhole.test(name) || (name === "/" && node.type !== "numeric")) && all(node.args);
  }

  #readsLongNumber(node: Expression): boolean {
    return contentsOf(node).expressions.some(
      (it) => this.#lineage.originOf(it)?.field.type === "bigint",
    );
  }

  mayBeNull(node: Expression): boolean {
    const some = (parts: readonly Expression[]) => parts.some((it) => this.mayBeNull(it));
    switch (node.kind) {
      case "constant":
        return node.value === null;
      case "now":
      case "exists":
      case "is null":
        return false;
      case "input":
      case "subquery":
      case "in select":
        return true;
      case "column": {
        const lineage = this.#lineage;
        if (lineage.isOuterJoined(node) || lineage.isRecursive(node)) return true;
        const definitions = lineage.definitionsOf(node);
        return definitions.length > 0
          ? some(definitions)
          : this.#mayBeEmpty(lineage.originOf(node));
      }
      case "coalesce":
        return node.args.every((it) => this.mayBeNull(it));
      case "case":
        return some(caseResults(node.args));
      case "window":
        return node.args.length > 0 && node.name !== "ntile";
      case "aggregate": {
        const isPlain = /^(?:sum|avg|min|max|bool_\w+|string_agg)\(/.test(node.id);
        const mayHaveNoRow =
          this.#overAllRows.has(node) || (node.filter ?? node.over?.frame) !== undefined;
        return node.id !== "count" && (!isPlain || mayHaveNoRow || some(node.args));
      }
      case "call":
        return scalars.get(node.id).mayGiveNull === true || some(node.args);
      case "compare":
      case "and":
      case "or":
      case "not":
      case "in":
        return some(node.args);
    }
  }

  /** A value may be unreadable in an unmanaged table, and masked by a role in any. */
  #mayBeEmpty(origin: Origin | undefined): boolean {
    const table = origin && this.#lineage.tables[origin.table];
    if (!origin || !table || origin.field.optional || table.isUnmanaged) return true;
    return dependenciesOf(table, origin.path).some((it) =>
      Object.values(it.table.access ?? {}).some(({ hide }) => hide?.includes(it.name)),
    );
  }
}
