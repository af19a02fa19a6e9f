import type { EntityTable, SpecCheck, SpecNoOverlap } from "../../model/model.js";
import { fieldOf } from "../../model/paths.js";
import { isLocal, readsClock, withConstants } from "../../runtime/query/evaluator.js";
import { DataError } from "../../runtime/sql/data-error.js";
import { compare, uniqueKeyOf } from "../../runtime/values/compare.js";
import type { Computation, Field } from "../../runtime/values/field.js";
import { type Json, textOf, type Values } from "../../runtime/values/json.js";
import { parsePath } from "../../runtime/values/path-parser.js";
import { isWithin, valueAt } from "../../runtime/values/paths.js";
import { canCompute, computedValue, type SampleRow } from "./evaluation.js";
import { meetsCondition } from "./oracle.js";
import type { Samples } from "./samples.js";

// Tests sample records against the rules without using the store, because the store is under test.

/** A test may run at any time between these. */
export const testTimes = ["2026-06-01T12:00:00Z", "2098-06-01T12:00:00Z"] as const;

/** The records that are stored beside a sample as its children. */
export interface ChildRecords {
  readonly relation: string;
  readonly samples: Samples;
  readonly records: readonly Values[];
}

export interface EvaluationContext {
  readonly time?: string;
  readonly inputs?: Values;
  readonly children?: ChildRecords | undefined;
}

function rowOf(samples: Samples, record: Values, context: EvaluationContext): SampleRow {
  const { table } = samples.entity;
  const row: SampleRow = {
    read(path) {
      const [field, [step]] = [fieldOf(table, path), parsePath(table, path).relations];
      if (step) {
        const parent = samples.parentOf(record, step.name);
        const inner =
          parent && rowOf(parent.samples, parent.values, { ...context, children: undefined });
        return inner ? inner.read(path.slice(step.path.length + 1)) : { field, value: undefined };
      }
      const value = field.computed && valueOf(samples, record, field, field.computed, context);
      return { field, value: field.computed ? value : valueAt(record, path) };
    },
    childRows(paths) {
      const { relation = "", samples: childSamples, records = [] } = context.children ?? {};
      if (!childSamples || !paths.some((it) => isWithin(it, relation))) return [];
      return records.map((child) => ({
        read(path) {
          if (path === relation) return { field: { type: "integer" }, value: 1 };
          if (!isWithin(path, relation)) return row.read(path);
          const own = rowOf(childSamples, child, { ...context, children: undefined });
          return own.read(path.slice(relation.length + 1));
        },
        childRows: () => [],
      }));
    },
  };
  return row;
}

/** Throws a `DataError` where the database would fail. The expression must be one that `canCompute`. */
export function valueOf(
  samples: Samples,
  record: Values,
  field: Field,
  computation: Computation,
  { time = testTimes[0], inputs = {}, children }: EvaluationContext,
): Json | undefined {
  const { timeZone } = samples;
  const expression = JSON.stringify(withConstants(computation, { timeZone, time, inputs }));
  const bound = { ...field, computed: { ...computation, expression } };
  return computedValue(bound, rowOf(samples, record, { time, children }), timeZone);
}

/** Returns undefined if the answer depends on when the test runs, or cannot be known. */
export function meetsCheck(
  samples: Samples,
  record: Values,
  check: SpecCheck,
  children?: ChildRecords,
): boolean | undefined {
  if (!canCompute(samples.entity.table, check)) return undefined;
  try {
    const [early, late] = testTimes.map(
      (time) => valueOf(samples, record, { type: "boolean" }, check, { time, children }) !== false,
    );
    return early === late ? early : undefined;
  } catch (error) {
    if (error instanceof DataError) return undefined;
    throw error;
  }
}

/** Whether every contract test enforces the check. Only the tests of the rules enforce the others. */
export function isAlwaysEnforced(table: EntityTable, check: SpecCheck): boolean {
  return isLocal(table, check) && !readsClock(table, check);
}

export function spanOrder(
  { entity }: Samples,
  rule: SpecNoOverlap,
  a: Json | undefined,
  b: Json | undefined,
) {
  return a === undefined || b === undefined ? -1 : compare(fieldOf(entity.table, rule.from), a, b);
}

/** Whether a store of the contract tests takes this record, if it is alone. */
export function isStorable(samples: Samples, record: Values): boolean {
  const { table } = samples.entity;
  const { checks = [], noOverlap = [], softDelete } = table;
  return (
    (softDelete === undefined || record[softDelete] === undefined) &&
    checks.every((it) => !isAlwaysEnforced(table, it) || meetsCheck(samples, record, it)) &&
    noOverlap.every((it) => spanOrder(samples, it, record[it.from], record[it.to]) <= 0)
  );
}

export function occupiesSpan(samples: Samples, rule: SpecNoOverlap, record: Values): boolean {
  return (
    [...rule.per, rule.from].every((name) => record[name] !== undefined) &&
    spanOrder(samples, rule, record[rule.from], record[rule.to]) < 0 &&
    (rule.where ?? []).every((it) => meetsCondition(samples, record, it))
  );
}

export function overlaps(samples: Samples, a: Values, b: Values): boolean {
  const { fields, noOverlap = [] } = samples.entity.table;
  return noOverlap.some(
    (rule) =>
      [a, b].every((it) => occupiesSpan(samples, rule, it)) &&
      uniqueKeyOf(fields, rule.per, a) === uniqueKeyOf(fields, rule.per, b) &&
      spanOrder(samples, rule, a[rule.from], b[rule.to]) < 0 &&
      spanOrder(samples, rule, b[rule.from], a[rule.to]) < 0,
  );
}

/** Whether the transitions let a write turn `before`, or nothing, into `after`. */
export function allowsTransition(
  { fields }: EntityTable,
  before: Values | undefined,
  after: Values,
) {
  return Object.entries(fields).every(([name, { transitions, default: initial }]) => {
    const [from, to] = [before?.[name], after[name]];
    if (!transitions || from === to) return true;
    if (from === undefined) return initial === undefined || to === initial;
    return new Map(Object.entries(transitions)).get(textOf(from))?.some((it) => it === to) ?? false;
  });
}
