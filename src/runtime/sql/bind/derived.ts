import { type Column, type Expression, itemAt, type Leaf, type Select } from "../tree.js";
import type { Binder } from "./scope.js";

/** A subquery in `from`, with references to its columns. */
export interface Derived {
  readonly from: Leaf;
  readonly columns: Column[];
}

export function columnsOf(source: number, values: readonly Pick<Expression, "type">[]): Column[] {
  return values.map(({ type }, name) => ({ kind: "column", type, source, name }));
}

/** Puts selects in `from`. The result is also a select of all their rows and columns. */
export function derive(binder: Binder, ...selects: Select[]): Derived {
  const from: Leaf = { kind: "selects", id: binder.nextId(), selects };
  binder.lineage.add(from);
  return { from, columns: columnsOf(from.id, itemAt(selects, 0).columns) };
}

const keys = new WeakMap<Expression, string>();

/** Two expressions that were written alike have the same key. */
export function keyOf(node: Expression): string {
  const key = keys.get(node) ?? JSON.stringify(node);
  keys.set(node, key);
  return key;
}

/** Collects the columns of a subquery while the select around it is being rewritten to use them. */
export class Projection {
  readonly columns: Expression[] = [];
  readonly #id: number;
  readonly #binder: Binder;
  readonly #references = new Map<string, Column>();

  constructor(binder: Binder) {
    this.#binder = binder;
    this.#id = binder.nextId();
  }

  find(node: Expression): Column | undefined {
    return this.#references.get(keyOf(node));
  }

  add(node: Expression): Column {
    const found = this.find(node);
    if (found) return found;
    const name = this.columns.push(node) - 1;
    const column: Column = { kind: "column", type: node.type, source: this.#id, name };
    this.#references.set(keyOf(node), column);
    return column;
  }

  /** Returns the source that the references point to. */
  close(source: (id: number) => Leaf): Leaf {
    const leaf = source(this.#id);
    this.#binder.lineage.add(leaf);
    return leaf;
  }

  closeAs(select: Omit<Select, "columns">): Leaf {
    const selects = [{ ...select, columns: this.columns }];
    return this.close((id) => ({ kind: "selects", id, selects }));
  }
}

export function countOf(...args: Expression[]): Expression {
  return { kind: "aggregate", type: "bigint", id: "count", args };
}
