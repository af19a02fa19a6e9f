import { sql } from "kysely";
import { ToolError } from "../common/errors.js";
import { paddedToScale } from "../values/decimal.js";
import { type Field, isInstant, operandOf } from "../values/field.js";
import type { Json } from "../values/json.js";
import { parseMetric } from "../values/metrics.js";
import { totalOf } from "../values/sum.js";
import { fromColumn, fromComputed } from "./codec.js";
import type { Sql, SqlValue } from "./database.js";
import type { Expressions } from "./expressions.js";

/** One column of an aggregate's result. */
export interface Measure {
  readonly field: Field;
  /** The path that it reads. */
  readonly path: string | undefined;
  readonly selected: Sql[];
  /** The form in which it groups and sorts. */
  readonly key: Sql;
  readonly decode: (values: SqlValue[]) => Json | undefined;
}

/**
 * Builds the columns of one aggregate. They read a subquery of the rows, since PostgreSQL cannot
 * group by an expression that has a parameter.
 */
export class Measures {
  /** The select list of that subquery. */
  readonly inputs: Sql[] = [];
  readonly #source: Expressions;
  readonly #timeZone: string;

  constructor(source: Expressions, timeZone: string) {
    this.#source = source;
    this.#timeZone = timeZone;
  }

  /** Adds a value of each row to the subquery, and returns its column. */
  input(value: Sql): Sql {
    const name = sql.id(`v${this.inputs.length}`);
    this.inputs.push(sql`${value} as ${name}`);
    return name;
  }

  group(path: string): Measure {
    const source = this.#source;
    const { bucket } = source.parse(path);
    if (bucket) {
      const zone = isInstant(source.field(bucket.path)) ? this.#timeZone : undefined;
      const key = this.input(
        source.dialect.bucket(bucket.unit, source.comparable(bucket.path), zone),
      );
      return this.#single({ type: "string" }, bucket.path, key);
    }
    const [field, key] = [operandOf(source.field(path)), this.input(source.comparable(path))];
    if (field.type !== "decimal") return this.#single(field, path, key);
    // 1.5 and 1.50 form one group, and one of them is picked to represent it.
    const shown = source.dialect.aggregate("min", field, this.input(source.stored(path)), key);
    return { ...this.#single(field, path, shown), key };
  }

  metric(name: string): Measure {
    if (name === "count") return this.#single({ type: "integer" }, undefined, sql`count(*)`);
    const metric = parseMetric(name);
    if (!metric) throw new ToolError("invalid_input", `There is no metric ${name}.`);
    const [{ kind, path }, source] = [metric, this.#source];
    const { dialect } = source;
    const key = this.input(source.comparable(path));
    if (kind === "distinct")
      return this.#single({ type: "integer" }, path, sql`count(distinct ${key})`);
    const [field, value] = [operandOf(source.field(path)), this.input(source.stored(path))];
    if (kind === "min" || kind === "max") {
      const extreme = dialect.aggregate(kind, field, value, key);
      return { ...this.#single(field, path, extreme), key: sql`${sql.raw(kind)}(${key})` };
    }
    const [sum, count] = [dialect.aggregate("sum", field, value, key), sql`count(${value})`];
    return {
      field,
      path,
      selected: [sum, count],
      key: dialect.sumOrder(sum, kind === "avg" ? count : undefined),
      decode: ([total = null, counted]) =>
        total === null
          ? undefined
          : totalOf(
              field,
              paddedToScale(String(total), source.field(path).scale),
              kind === "avg" ? BigInt(String(counted)) : undefined,
            ),
    };
  }

  #single(field: Field, path: string | undefined, selected: Sql): Measure {
    const { computed, scale } = path === undefined ? field : this.#source.field(path);
    const decode = computed && scale === undefined ? fromComputed : fromColumn;
    return {
      field,
      path,
      selected: [selected],
      key: selected,
      decode: ([value = null]) =>
        value === null
          ? undefined
          : decode({ ...field, ...(scale !== undefined && { scale }) }, value),
    };
  }
}
