import type { Field } from "../values/field.js";
import { fieldIn } from "../values/table.js";
import { isOpaque, type NamedTables } from "./schema.js";
import {
  type Column,
  type CommonTable,
  type Expression,
  itemAt,
  type Leaf,
  type Select,
} from "./tree.js";
import { contentsOf, leavesOf, preservedLeavesOf } from "./walk.js";

/** The field whose values a column passes on unchanged. */
export interface Origin {
  readonly table: string;
  readonly path: string;
  readonly field: Field;
}

/** Follows a query's columns back through its subqueries. */
export class Lineage {
  readonly tables: NamedTables;
  readonly #leaves = new Map<number, Leaf>();
  readonly #commonTables = new Map<number, CommonTable>();
  readonly #outerJoined = new Set<number>();
  readonly #origins = new Map<string, Origin | undefined>();

  constructor(tables: NamedTables, query?: Select) {
    this.tables = tables;
    for (const select of query ? contentsOf(query).selects : []) {
      for (const table of select.with ?? []) this.addCommonTable(table);
      const preserved = preservedLeavesOf(select.from);
      for (const leaf of leavesOf(select.from)) {
        this.add(leaf);
        if (!preserved.includes(leaf)) this.#outerJoined.add(leaf.id);
      }
    }
  }

  add(leaf: Leaf): void {
    this.#leaves.set(leaf.id, leaf);
  }

  addCommonTable(table: CommonTable): void {
    this.#commonTables.set(table.id, table);
  }

  leaf(id: number): Leaf | undefined {
    return this.#leaves.get(id);
  }

  commonTableOf(leaf: Leaf | undefined): CommonTable | undefined {
    return leaf?.kind === "common" ? this.#commonTables.get(leaf.table) : undefined;
  }

  isOuterJoined({ source }: Column): boolean {
    return this.#outerJoined.has(source);
  }

  isRecursive({ source }: Column): boolean {
    return this.commonTableOf(this.leaf(source))?.step !== undefined;
  }

  /** Returns the expressions that fill a subquery's column. Of a recursive one, only its start. */
  definitionsOf({ source, name }: Column): Expression[] {
    const leaf = this.leaf(source);
    const common = this.commonTableOf(leaf);
    if (common) return [itemAt(common.select.columns, Number(name))];
    if (leaf?.kind === "values") return leaf.rows.map((row) => itemAt(row, Number(name)));
    if (leaf?.kind !== "selects") return [];
    return leaf.selects.map(({ columns }) => itemAt(columns, Number(name)));
  }

  originOf(node: Expression): Origin | undefined {
    if (node.kind !== "column") return undefined;
    const key = `${node.source} ${node.name}`;
    if (!this.#origins.has(key)) this.#origins.set(key, this.#trace(node));
    return this.#origins.get(key);
  }

  /** Returns the origin of a list, a document or bytes. */
  opaqueOriginOf(node: Expression): Origin | undefined {
    const origin = this.originOf(node);
    return origin && isOpaque(origin.field) ? origin : undefined;
  }

  #trace(column: Column): Origin | undefined {
    const leaf = this.leaf(column.source);
    if (leaf?.kind === "table") {
      const [table, path] = [this.tables[leaf.table], String(column.name)];
      return table && { table: leaf.table, path, field: fieldIn(table, path) };
    }
    if (leaf?.kind === "items") {
      const list = this.originOf(leaf.list);
      return list && { ...list, field: { ...list.field, list: false } };
    }
    const [first, ...others] = this.definitionsOf(column).map((it) => this.originOf(it));
    if (!first || others.some((it) => !isSameOrigin(it, first))) return undefined;
    // The binder has checked that a recursive step keeps an opaque column's origin.
    return this.isRecursive(column) && !isOpaque(first.field) ? undefined : first;
  }
}

export function isSameOrigin(a: Origin | undefined, b: Origin | undefined): boolean {
  return a?.table === b?.table && a?.path === b?.path && a?.field.list === b?.field.list;
}
