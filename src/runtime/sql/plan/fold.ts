import { DataError } from "../data-error.js";
import type { Environment } from "../functions/define.js";
import { scalars } from "../functions/index.js";
import {
  type Call,
  type Constant,
  constant,
  type Expression,
  itemAt,
  logic,
  type Select,
  valueOf,
} from "../tree.js";
import type { Value } from "../types.js";
import { compareValues, passes } from "../values/compare.js";
import { mapClauses, mapParts } from "../walk.js";
import { narrowed } from "./narrow.js";

/** What is only known when a query runs. */
export interface Bindings extends Environment {
  /** A `timestamptz`. */
  readonly now?: string;
  /** An input that is missing is null. */
  readonly inputs?: { readonly [name: string]: Value | readonly Value[] | undefined };
}

const isConstant = (node: Expression): node is Constant => node.kind === "constant";

/** Folding runs in the server and cannot be stopped, so past this many characters it leaves calls to the engine. */
const maxFoldedChars = 30_000;

/** Computes all that depends on no row, so that an engine compares a column with a plain value. */
class Folder {
  readonly #bindings: Bindings;
  #foldedChars = 0;

  constructor(bindings: Bindings) {
    this.#bindings = bindings;
  }

  select(select: Select): Select {
    const folded = mapClauses(select, {
      expression: (it) => this.expression(it, false),
      select: (it) => this.select(it),
    });
    return { ...folded, where: folded.where && pruned(folded.where) };
  }

  /** A failing part that a `case` may never reach is left to the engine. */
  expression(node: Expression, isConditional: boolean): Expression {
    const { now, inputs } = this.#bindings;
    if (node.kind === "now") return now === undefined ? node : constant(node.type, now);
    // Here a list is only tested for null, and an empty one is not null.
    if (node.kind === "input")
      return inputs ? (this.#valuesOf(node)[0] ?? constant("boolean", true)) : node;
    const isBranching = ["case", "coalesce", "and", "or"].includes(node.kind);
    const folded = mapParts(node.kind === "in" ? this.#withItems(node) : node, {
      expression: (it) => this.expression(it, isConditional || isBranching),
      select: (it) => this.select(it),
    });
    try {
      return this.#computed(folded) ?? narrowed(folded, this.#bindings);
    } catch (error) {
      if (isConditional && error instanceof DataError) return folded;
      throw error;
    }
  }

  #valuesOf({ name, type }: Expression & { kind: "input" }): Constant[] {
    const { inputs = {} } = this.#bindings;
    const given = Object.hasOwn(inputs, name) ? inputs[name] : undefined;
    return [given ?? null].flat().map((it) => constant(type, it));
  }

  /** Replaces an input that is a list, with any cast around it, by its items. */
  #withItems(node: Expression): Expression {
    if (node.kind !== "in" || !this.#bindings.inputs) return node;
    const itemsOf = (it: Expression): Expression[] => {
      if (it.kind === "input") return this.#valuesOf(it);
      if (it.kind !== "call" || it.args.length !== 1) return [it];
      return itemsOf(itemAt(it.args, 0)).map((item) => ({ ...it, args: [item] }));
    };
    const args = node.args.flatMap(itemsOf);
    return args.length > 1 ? { ...node, args } : constant("boolean", false);
  }

  #called({ id, type }: Call, values: readonly (Value | null)[]): Constant | undefined {
    const entry = scalars.get(id);
    const lengthOf = (it: Value | null) => (typeof it === "string" ? it.length : 1);
    const given = values.reduce<number>((sum, it) => sum + lengthOf(it), 0);
    if (entry.isSlow || this.#foldedChars + given > maxFoldedChars) return undefined;
    this.#foldedChars += given;
    const value = entry.evaluate(this.#bindings, values);
    this.#foldedChars += lengthOf(value);
    return constant(type, value);
  }

  #computed(node: Expression): Expression | undefined {
    // The value of a cast between the two kinds of integer is the same, and without it an index serves.
    if (node.kind === "call" && node.id === "integer::bigint")
      return { ...itemAt(node.args, 0), type: node.type };
    if (!("args" in node) || !node.args.every(isConstant)) return undefined;
    const values = node.args.map(valueOf);
    const [first = null, second = null] = values;
    const result = (value: Value | null) => constant(node.type, value);
    if (node.kind === "call") return this.#called(node, values);
    if (node.kind === "is null") return result(first === null);
    if (node.kind === "not") return result(first === null ? null : !first);
    if (node.kind === "coalesce") return result(values.find((it) => it !== null) ?? null);
    if (node.kind !== "compare") return undefined;
    if (first === null || second === null)
      return result(node.sign === "is not distinct from" ? first === second : null);
    return result(passes[node.sign](compareValues(itemAt(node.args, 0).type, first, second)));
  }
}

/** Drops the settled parts of a condition, such as `:x is null or`, which would keep an index from serving. */
function pruned(node: Expression): Expression {
  if (node.kind !== "and" && node.kind !== "or") return node;
  const args = node.args.map(pruned);
  const decides = (it: Expression) =>
    isConstant(it) && (it.value === true) === (node.kind === "or");
  return args.find(decides) ?? logic(node.kind, ...args.filter((it) => !isConstant(it)));
}

export function foldConstants(node: Expression, bindings: Bindings): Expression {
  return new Folder(bindings).expression(node, false);
}

export function foldSelect(select: Select, bindings: Bindings): Select {
  return new Folder(bindings).select(select);
}
