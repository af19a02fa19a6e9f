import { sql } from "kysely";
import type { Environment } from "../functions/define.js";
import { aggregates, scalars } from "../functions/index.js";
import {
  type Aggregate,
  type Column,
  type Comparison,
  type Expression,
  itemAt,
  type Logic,
  type Select,
  type SortKey,
  type Subquery,
  valueOf,
  type Window,
} from "../tree.js";
import { hasAtMostOneRow } from "../walk.js";
import type { Spelling, Sql } from "./spelling.js";
import type { Joined } from "./table-reader.js";

/** What an expression refers to. */
export interface Surroundings {
  readonly environment: Environment;
  column(column: Column): Sql;
  /** Whether the form that an index would hold is never null. */
  isNeverNull?(column: Column): boolean;
  joined?(column: Column): Joined | undefined;
  /** See `TableReader.indexed`. */
  indexed(column: Column): Sql | undefined;
  /** See `TableReader.toBytes`. */
  toBytes(column: Column): ((value: Sql) => Sql) | undefined;
  select(select: Select, wrap?: (column: Expression, printed: Sql) => Sql): Sql;
}

const spaced = (parts: readonly (Sql | undefined | false)[]) =>
  sql.join(
    parts.filter((it) => it !== undefined && it !== false),
    sql` `,
  );

const literalsOf = ({ args }: { readonly args: readonly Expression[] }) =>
  args.map((it) => (it.kind === "constant" ? valueOf(it) : undefined));

/** SQLite limits the depth of an expression, and a chain is as deep as it is long. */
function balanced(parts: readonly Sql[], word: string): Sql {
  if (parts.length <= 8) return sql`(${sql.join(parts, sql.raw(` ${word} `))})`;
  const half = parts.length >> 1;
  return balanced([balanced(parts.slice(0, half), word), balanced(parts.slice(half), word)], word);
}

export class ExpressionPrinter {
  readonly #spelling: Spelling;
  readonly #surroundings: Surroundings;

  constructor(spelling: Spelling, surroundings: Surroundings) {
    this.#spelling = spelling;
    this.#surroundings = surroundings;
  }

  value(node: Expression): Sql {
    switch (node.kind) {
      case "column":
        return this.#surroundings.column(node);
      case "constant":
        return this.#spelling.constant(node.type, valueOf(node), false);
      case "input":
      case "now":
        throw new Error("A query must be folded before it is printed");
      case "call":
        return this.#spelling.call(scalars.get(node.id), this.#values(node), {
          environment: this.#surroundings.environment,
          literals: literalsOf(node),
        });
      case "aggregate":
        return this.#aggregate(node);
      case "window": {
        // Engines want a plain integer for a count.
        const countAt = node.name === "ntile" ? 0 : 1;
        const args = node.args.map((it, at) =>
          at === countAt && it.kind === "constant" ? sql.lit(Number(it.value)) : this.value(it),
        );
        const call = sql`${sql.raw(node.name)}(${sql.join(args)}) ${this.#over(node.over)}`;
        return this.#spelling.windowResult?.(node.type, call) ?? call;
      }
      case "compare":
        return this.#joinOfTexts(node) ?? this.#test(node, false);
      case "in":
      case "in select":
        return this.#test(node, false);
      case "exists":
        return sql`exists (${this.#surroundings.select(node.select)})`;
      case "subquery": {
        const rows = this.#surroundings.select(node.select);
        return hasAtMostOneRow(node.select) ? sql`(${rows})` : this.#spelling.single(rows);
      }
      case "and":
      case "or":
        return balanced(this.#values(node), node.kind);
      case "not":
        return sql`(not ${itemAt(this.#values(node), 0)})`;
      case "is null":
        return sql`(${itemAt(this.#values(node), 0)} is null)`;
      case "coalesce":
        return sql`coalesce(${sql.join(this.#values(node))})`;
      case "case": {
        const words = node.args.map((_, at) =>
          sql.raw(at === node.args.length - 1 ? "else" : at % 2 === 0 ? "when" : "then"),
        );
        return sql`(case ${spaced(this.#values(node).flatMap((it, at) => [words[at], it]))} end)`;
      }
    }
  }

  /** Prints a test where null counts as false. There it can also name the forms that indexes hold. */
  condition(node: Expression): Sql {
    if (node.kind === "and" || node.kind === "or")
      return balanced(
        node.args.map((it) => this.condition(it)),
        node.kind,
      );
    const isTest =
      node.kind === "in" ||
      node.kind === "in select" ||
      (node.kind === "compare" && /^(?:=|[<>]=?)$/.test(node.sign));
    const onBytes = isTest ? this.#testOfBytes(node) : undefined;
    if (onBytes) return sql`(${onBytes} and ${this.value(node)})`;
    if (!isTest || !node.args.some((it) => this.#indexed(it))) return this.value(node);
    const ifReadable = (args: readonly Expression[]) =>
      balanced(
        [this.#test(node, true), ...args.map((it) => sql`${this.value(it)} is not null`)],
        "and",
      );
    // A second copy of a subquery would be run twice, and its own copies would multiply.
    if (node.kind === "in select") return ifReadable(node.args);
    const isPlain = node.args.every((it) => it.kind === "column" || it.kind === "constant");
    if (isPlain) return sql`(${this.#test(node, true)} and ${this.#test(node, false)})`;
    if (node.kind === "in") return this.value(node);
    return ifReadable(node.args.filter((it) => this.#indexed(it)));
  }

  /** The form in which a value compares, groups and sorts. */
  key(node: Expression, printed = this.value(node)): Sql {
    return this.#spelling.key(node.type, printed) ?? printed;
  }

  /** Returns undefined if no key can tell two rows apart. */
  sortKeys(keys: readonly SortKey[] = [], mayUseIndex = false): Sql | undefined {
    const terms = keys
      .filter(({ value }) => value.kind !== "constant")
      .map((key) => {
        if (this.#spelling.lacks?.has("nulls order"))
          return this.#nullsFirstTerms(key, mayUseIndex);
        const { value, isDescending, hasNullsFirst } = key;
        // An index has its unreadable values after the others, which is where nulls go by default.
        const indexed =
          mayUseIndex && isDescending === hasNullsFirst ? this.#indexed(value) : undefined;
        const order = `${isDescending ? "desc" : "asc"} nulls ${hasNullsFirst ? "first" : "last"}`;
        return sql`${indexed ?? this.key(value)} ${sql.raw(order)}`;
      });
    return terms.length > 0 ? sql.join(terms) : undefined;
  }

  /** Sorts on an engine where nulls, and in an index also unreadable values, come before all others. */
  #nullsFirstTerms({ value, isDescending, hasNullsFirst }: SortKey, mayUseIndex: boolean): Sql {
    const direction = sql.raw(isDescending ? "desc" : "asc");
    const [key, indexed] = [this.key(value), mayUseIndex ? this.#indexed(value) : undefined];
    const isNeverNull = value.kind === "column" && this.#surroundings.isNeverNull?.(value);
    if (indexed && isDescending && (isNeverNull || !hasNullsFirst)) return sql`${indexed} desc`;
    if (isDescending !== hasNullsFirst || (isNeverNull && !this.#indexed(value)))
      return sql`${key} ${direction}`;
    return sql`(${key}) is null ${direction}, ${key} ${direction}`;
  }

  #values({ args }: { readonly args: readonly Expression[] }): Sql[] {
    return args.map((it) => this.value(it));
  }

  #indexed(node: Expression): Sql | undefined {
    const isAlike = node.kind === "column" && !this.#surroundings.toBytes(node);
    return isAlike ? this.#surroundings.indexed(node) : undefined;
  }

  /** An equality in the form that an index serves, if a side is stored as bytes. A join needs it most. */
  #testOfBytes(node: Comparison | Logic | Subquery): Sql | undefined {
    const isEquality = node.kind === "compare" ? node.sign === "=" : node.kind === "in";
    if (!isEquality || node.args.some(({ kind }) => kind !== "column" && kind !== "constant"))
      return undefined;
    const encoders = node.args.map((it) => it.kind === "column" && this.#surroundings.toBytes(it));
    const toBytes = encoders.find(Boolean);
    if (!toBytes) return undefined;
    const [first, ...rest] = node.args.map(
      (it, at) =>
        (it.kind === "column" && encoders[at] && this.#surroundings.indexed(it)) ||
        toBytes(this.value(it)),
    );
    return sql`${first} ${sql.raw(node.kind === "in" ? "in" : "=")} (${sql.join(rest)})`;
  }

  /** Compares two columns by their collation, so that an index serves. Unless they name a record, an exact test follows. */
  #joinOfTexts(node: Comparison): Sql | undefined {
    const [a, b] = node.args.map((it) =>
      it.kind === "column" ? this.#surroundings.joined?.(it) : undefined,
    );
    if (node.sign !== "=" || !a || a.collation !== b?.collation) return undefined;
    const loose = sql`(${a.value} = ${b.value})`;
    return a.keyOf !== undefined && a.keyOf === b.keyOf
      ? loose
      : sql`(${loose} and ${this.#test(node, false)})`;
  }

  #test(node: Comparison | Logic | Subquery, usesIndex: boolean): Sql {
    const hasColumn = itemAt(node.args, 0).kind === "column";
    const sides = node.args.map((it) => {
      const isCompared = hasColumn && it.kind === "constant" && !("select" in node);
      const printed = isCompared ? this.#spelling.constant(it.type, valueOf(it), true) : undefined;
      return (usesIndex ? this.#indexed(it) : undefined) ?? this.key(it, printed);
    });
    if ("select" in node) {
      const rows = this.#surroundings.select(node.select, (column, it) => this.key(column, it));
      const isWrapped =
        this.#spelling.lacks?.has("limited in") && (node.select.limit ?? node.select.offset);
      return sql`((${sql.join(sides)}) in (${isWrapped ? sql`select * from (${rows}) as _mcpgen_limited` : rows}))`;
    }
    const { nullSafeEquals } = this.#spelling;
    if (node.kind === "compare" && node.sign === "is not distinct from" && nullSafeEquals)
      return sql`(${itemAt(sides, 0)} ${sql.raw(nullSafeEquals)} ${itemAt(sides, 1)})`;
    return node.kind === "compare"
      ? sql`(${itemAt(sides, 0)} ${sql.raw(node.sign)} ${itemAt(sides, 1)})`
      : sql`(${itemAt(sides, 0)} in (${sql.join(sides.slice(1))}))`;
  }

  #aggregate(node: Aggregate): Sql {
    const { id, args, isDistinct, filter, over } = node;
    const charge = aggregates.find(id)?.keepsValues && this.#spelling.charge?.(this.#values(node));
    const test = filter && this.value(filter);
    const kept = charge && test ? sql`case when ${test} then ${charge} end` : charge || test;
    const after = spaced([kept && sql`filter (where ${kept})`, over && this.#over(over)]);
    if (id !== "count") {
      const clauses = {
        isDistinct,
        literals: literalsOf(node),
        orderBy: this.sortKeys(node.orderBy),
        after,
        isWindow: over !== undefined,
      };
      return this.#spelling.aggregate(aggregates.get(id), this.#values(node), clauses);
    }
    const [counted] = args;
    if (!counted) return sql`count(*) ${after}`;
    return sql`count(${isDistinct ? sql`distinct ${this.key(counted)}` : this.value(counted)}) ${after}`;
  }

  #over({ partitionBy, orderBy, frame }: Window): Sql {
    const partition = partitionBy.filter((it) => it.kind !== "constant").map((it) => this.key(it));
    if (this.#spelling.windowSeparator) partition.unshift(this.#spelling.windowSeparator);
    // A frame may need a sort key even if that is a constant.
    const [first] = orderBy;
    // A frame by distance takes one key. The place of its nulls matters only if it is unbounded.
    const isByDistance =
      frame?.unit === "range" && ![frame.start, frame.end].some((it) => it.startsWith("unbounded"));
    const keys =
      isByDistance && this.#spelling.lacks?.has("nulls order") && /\d/.test(frame.start + frame.end)
        ? orderBy.map((it) => ({ ...it, hasNullsFirst: !it.isDescending }))
        : orderBy;
    const order =
      this.sortKeys(keys) ??
      (first && sql`coalesce(${this.key(first.value)}, ${this.key(first.value)})`);
    const exclusion = frame?.exclude === undefined ? "" : ` exclude ${frame.exclude}`;
    return sql`over (${spaced([
      partition.length > 0 && sql`partition by ${sql.join(partition)}`,
      order && sql`order by ${order}`,
      frame && sql.raw(`${frame.unit} between ${frame.start} and ${frame.end}${exclusion}`),
    ])})`;
  }
}
