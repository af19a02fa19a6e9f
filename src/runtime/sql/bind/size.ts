import { aggregates, scalars } from "../functions/index.js";
import type { Lineage } from "../lineage.js";
import { refuse } from "../query-error.js";
import type { Expression, Select } from "../tree.js";
import { leavesOf, partsOf } from "../walk.js";

const maxSize = 30_000;

/**
 * Counts the nodes of a query as an engine would expand it. A short text can double its size with
 * each level, by using a subquery's column or a `with` twice, and planning cannot be interrupted.
 */
export class SizeLimit {
  readonly #lineage: Lineage;
  readonly #sizes = new WeakMap<Expression | Select, number>();

  constructor(lineage: Lineage) {
    this.#lineage = lineage;
  }

  check(node: Expression | Select): void {
    if (this.#sizeOf(node) > maxSize)
      refuse("The query is too large once its subqueries are written out. Split it.");
  }

  #sizeOf(node: Expression | Select): number {
    const size = this.#sizes.get(node) ?? this.#count(node);
    this.#sizes.set(node, size);
    return size;
  }

  #count(node: Expression | Select): number {
    const total = (parts: readonly (Expression | Select)[]) =>
      parts.reduce((sum, it) => sum + this.#sizeOf(it), 0);
    const { expressions, selects } = partsOf(node);
    const own = 1 + total(expressions) + total(selects);
    if (!("kind" in node)) {
      const used = leavesOf(node.from).flatMap((it) => this.#lineage.commonTableOf(it) ?? []);
      return (
        own +
        total(used.map((it) => it.select)) +
        total(used.flatMap((it) => it.step ?? []).filter((it) => it !== node))
      );
    }
    if (node.kind === "column")
      return this.#lineage
        .definitionsOf(node)
        .reduce((most, it) => Math.max(most, this.#sizeOf(it)), 1);
    // The values that an aggregate keeps are also measured.
    if (node.kind === "aggregate" && aggregates.find(node.id)?.keepsValues) return 2 * own;
    // A function's SQL may repeat an argument.
    const mentions: string[] =
      node.kind === "call" ? (scalars.get(node.id).sql?.match(/\$\d+/g) ?? []) : [];
    const repeats = mentions.filter((it, at) => mentions.indexOf(it) < at);
    return own + total(repeats.flatMap((it) => expressions[Number(it.slice(1)) - 1] ?? []));
  }
}
