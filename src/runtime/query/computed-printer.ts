import { sql } from "kysely";
import { Lineage } from "../sql/lineage.js";
import { printExpression } from "../sql/print/printer.js";
import type { Spelling } from "../sql/print/spelling.js";
import { type Column, type Expression, recordSource } from "../sql/tree.js";
import { contentsOf, isGroupAggregate, rewrite } from "../sql/walk.js";
import type { Computation } from "../values/field.js";
import type { ToMany } from "../values/path-parser.js";
import type { Sql } from "./database.js";
import type { Expressions } from "./expressions.js";

const isInput = (node: Expression): node is Column =>
  node.kind === "column" && node.source === recordSource;

/** Writes the expressions of computed fields in one engine's SQL. */
export class ComputedPrinter {
  readonly spelling: Spelling;
  readonly #timeZone: string;

  constructor(spelling: Spelling, timeZone: string) {
    this.spelling = spelling;
    this.#timeZone = timeZone;
  }

  /** `prefix` leads from the rows of `source` to the record whose field it is. */
  print(source: Expressions, prefix: string, { expression }: Computation): Sql {
    const bound: Expression = JSON.parse(expression);
    const tree = rewrite(bound, (it) =>
      isInput(it) ? { ...it, name: prefix + String(it.name) } : undefined,
    );
    // An input with a number for its name stands for a part that is already printed.
    const parts: Sql[] = [];
    const standIn = ({ type }: Expression, printed: Sql): Column => ({
      kind: "column",
      type,
      source: recordSource,
      name: parts.push(printed) - 1,
    });
    const timed = rewrite(tree, (it) =>
      it.kind === "now" ? standIn(it, this.spelling.now) : undefined,
    );
    const valueOf = (name: string | number) =>
      typeof name === "number"
        ? sql`${parts[name]}`
        : source.ifVisible(name, this.#valueIn(source, name));
    const flat = rewrite(timed, (it, isInSubquery) =>
      isGroupAggregate(it) && !isInSubquery
        ? standIn(it, this.#overChildren(source, it, valueOf))
        : undefined,
    );
    const printed = this.#printed(source, flat, valueOf);
    const usesZone = contentsOf(bound).expressions.some(({ type }) =>
      ["timestamptz", "interval"].includes(type),
    );
    return usesZone ? this.spelling.inTimeZone(printed) : printed;
  }

  #printed(source: Expressions, node: Expression, valueOf: (name: string | number) => Sql): Sql {
    const lineage = new Lineage({ record: source.table }, { columns: [node] });
    lineage.add({ kind: "table", id: recordSource, table: "record" });
    const environment = { timeZone: this.#timeZone };
    return printExpression(node, { spelling: this.spelling, environment, lineage }, valueOf);
  }

  #valueIn(source: Expressions, path: string): Sql {
    return sql`(${source.inQuery(path, this.spelling)})`;
  }

  /** An aggregate becomes a subquery over the children, with a join for each further relation. */
  #overChildren(
    source: Expressions,
    aggregate: Expression,
    ownValue: (name: string | number) => Sql,
  ): Sql {
    const inputs = contentsOf(aggregate).expressions.filter(isInput);
    let paths = [...new Set(inputs.map(({ name }) => name))].filter((it) => typeof it === "string");
    const columns = new Map<string | number, Sql>();
    const joins: Sql[] = [];
    let [owner, prefix] = [source, ""];
    let toMany = nextRelation(owner, paths);
    let key = toMany && owner.parentKey(toMany);
    let correlation = sql`true`;
    while (toMany && key) {
      const [alias, parentKey] = [sql.id(`_mcpgen_level${joins.length}`), key];
      const children = owner.childrenOf(toMany.relation);
      const child = children.table;
      paths = paths.flatMap((path) => owner.parse(path).toMany?.rest ?? []);
      prefix += `${toMany.path}.`;
      // `count(lines)` counts the children themselves.
      columns.set(prefix.slice(0, -1), sql`${alias}.parent`);
      const own = paths.filter((path) => !child.parse(path).toMany);
      for (const [at, path] of own.entries())
        columns.set(prefix + path, sql`${alias}.${sql.id(`c${at}`)}`);

      const next = nextRelation(child, paths);
      const isFirst = joins.length === 0;
      const isChild = (reference: Sql) => sql`${parentKey} = ${reference}`;
      const rows = children.subquery(
        next ? [...own, next.path] : own,
        (path) => (path === next?.path ? child.parentKey(next) : this.#valueIn(child, path)),
        isFirst && !this.spelling.lacks?.has("correlated source") ? isChild : undefined,
      );
      const test = isChild(sql`${alias}.parent`);
      if (isFirst) correlation = test;
      joins.push(isFirst ? sql`${rows} as ${alias}` : sql`join ${rows} as ${alias} on ${test}`);
      [owner, toMany, key] = [child, next, sql`${alias}.${sql.id(`c${own.length}`)}`];
    }
    const value = this.#printed(source, aggregate, (name) => columns.get(name) ?? ownValue(name));
    return sql`(select ${value} from ${sql.join(joins, sql` `)} where ${correlation})`;
  }
}

/** The binder has checked that the paths in one aggregate lead through the same relations. */
function nextRelation(source: Expressions, paths: readonly string[]): ToMany | undefined {
  return paths.map((path) => source.parse(path).toMany).find((it) => it !== undefined);
}
