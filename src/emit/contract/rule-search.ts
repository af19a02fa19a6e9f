import { isDeepStrictEqual as isSame } from "node:util";
import { code } from "../../diagnostics/diagnostic.js";
import type { SpecCheck, SpecField } from "../../model/model.js";
import { fieldOf } from "../../model/paths.js";
import type { Expression } from "../../runtime/sql/tree.js";
import { contentsOf } from "../../runtime/sql/walk.js";
import { joinList } from "../../runtime/text/wording.js";
import { dependenciesOf, ownFieldsOf } from "../../runtime/values/dependencies.js";
import { familyOf, isNumeric, isTemporal } from "../../runtime/values/field.js";
import { type Json, textOf, type Values } from "../../runtime/values/json.js";
import { parsePath } from "../../runtime/values/path-parser.js";
import { valueAt, withValueAt } from "../../runtime/values/paths.js";
import type { Problems } from "../../spec/problems.js";
import { shiftDecimal } from "./numbers.js";
import { isAlwaysEnforced, meetsCheck, spanOrder } from "./rule-oracle.js";
import { resizeText, sampleValues, validValue } from "./sample-values.js";
import type { Samples } from "./samples.js";

// Finds sample records that meet the rules, or that break one, by trying values near those in play.

const steps = [1, -1, 2, 3, 7, -7, 30, 400, -400];
const hourMs = 3_600_000;

/** Returns values near this one. */
function nearby(field: SpecField, value: Json): Json[] {
  if (isNumeric(field)) return steps.map((it) => shiftDecimal(field, value, it, 0));
  const text = textOf(value);
  const start = Date.parse(`${text.slice(0, 10)}T${text.slice(11, 19) || "00:00:00"}Z`);
  if (!isTemporal(field) || Number.isNaN(start)) return [];
  const hours = [...(text.length > 10 ? [1, -1, 2, 0.5] : []), ...steps.map((it) => it * 24)];
  return hours.map(
    (it) =>
      new Date(start + it * hourMs).toISOString().slice(0, Math.min(text.length, 19)) +
      text.slice(19),
  );
}

/** Returns the stored paths of the record itself that a check reads. */
function pathsIn({ entity: { table } }: Samples, reads: readonly string[]): string[] {
  const paths = reads.flatMap((path) => {
    const { relations, toMany, field } = parsePath(table, path);
    if (toMany) return [];
    return relations.length > 0 || field.computed ? ownFieldsOf(table, [path]) : [path];
  });
  return [...new Set(paths)].filter((path) => !fieldOf(table, path).auto);
}

function constantsIn({ entity: { table } }: Samples, check: SpecCheck): Json[] {
  const computed = check.reads
    .flatMap((path) => dependenciesOf(table, path))
    .flatMap((it) => it.table.computed?.[it.name]?.computed ?? []);
  return [check, ...computed].flatMap(({ expression }) => {
    const tree: Expression = JSON.parse(expression);
    return contentsOf(tree).expressions.flatMap((it) =>
      it.kind === "constant" ? (it.value ?? []) : [],
    );
  });
}

/**
 * Returns valid values for a path, the likeliest first. `hints` are values that it is compared with.
 * `atBoundary` tries those themselves first, so that a test tells `>` from `>=`.
 */
export function candidatesFor(
  samples: Samples,
  path: string,
  hints: readonly (Json | undefined)[],
  { atBoundary = false } = {},
): (Json | undefined)[] {
  const field = fieldOf(samples.entity.table, path);
  const absent = field.optional && field.default === undefined ? [undefined] : [];
  const parents = samples.parents.get(path);
  if (field.ref)
    return [
      ...(parents?.matching([]) ?? []).map((it) => it.values[field.ref?.table().key.join() ?? ""]),
      ...absent,
    ];
  const own = sampleValues(field, path);
  const given = hints.filter((it) => it !== undefined);
  const numbers = given.map(Number).filter(Number.isFinite).slice(0, 6);
  const combined = numbers.flatMap((a) => numbers.flatMap((b) => [a + b, a - b, a * b]));
  const times = isTemporal(field)
    ? ["2099-03-01", "2001-03-01"].map((it) => it + textOf(own[0] ?? "").slice(10))
    : [];
  const lengths = numbers.filter((it) => Number.isInteger(it) && it >= 0 && it < 1000);
  const texts =
    familyOf(field) === "text"
      ? lengths
          .flatMap((n) => [n, n + 1, Math.max(n - 1, 0)])
          .flatMap((n) => resizeText(textOf(own[0] ?? ""), n))
      : [];
  const fitting = given.flatMap(
    (it) =>
      validValue(
        {
          type: field.type,
          ...(field.zone === false && { zone: false }),
          ...(field.values && { values: field.values }),
        },
        it,
      ) ?? [],
  );
  const all = [
    ...fitting.flatMap((it = null) =>
      atBoundary ? [it, ...nearby(field, it)] : [...nearby(field, it), it],
    ),
    ...(field.values ?? own),
    ...(isNumeric(field) ? [...combined, 0, field.minimum, field.maximum] : []),
    ...times,
    ...texts,
  ];
  const valid = all
    .map((it) => (it === undefined ? it : validValue(field, it)))
    .filter((it) => it !== undefined);
  return [...new Map(valid.map((it) => [JSON.stringify(it), it])).values(), ...absent];
}

/** Yields the record with one of a check's paths changed, the last path first, and then with two. */
export function* variationsFor(
  samples: Samples,
  record: Values,
  check: SpecCheck,
  options: { atBoundary?: boolean } = {},
): Generator<Values> {
  const paths = pathsIn(samples, check.reads).reverse();
  const isPlain = (path: string) => {
    const { toMany, field } = parsePath(samples.entity.table, path);
    return !toMany && !field.computed;
  };
  const constants = constantsIn(samples, check);
  function* changing(start: Values, names: readonly string[]): Generator<[string, Values]> {
    for (const path of names) {
      const others = [...new Set([...check.reads.filter(isPlain), ...paths])].filter(
        (it) => it !== path,
      );
      const hints = [...others.map((it) => samples.valueAt(start, it)), ...constants];
      for (const value of candidatesFor(samples, path, hints, options)) {
        const changed = samples.valid(withValueAt(start, path, value));
        if (changed) yield [path, changed];
      }
    }
  }
  const single = [...changing(record, paths)];
  yield* single.map(([, it]) => it);
  let budget = 3000;
  for (const [path, once] of single)
    for (const [, twice] of changing(
      once,
      paths.filter((it) => it !== path),
    )) {
      if (budget-- === 0) return;
      yield twice;
    }
}

/** Returns the checks that a record is not sure to meet. */
export function unmetChecks(samples: Samples, record: Values): SpecCheck[] {
  return (samples.entity.table.checks ?? []).filter(
    (it) => meetsCheck(samples, record, it) !== true,
  );
}

/** Changes a sample as little as possible so that it meets the checks, and so that its spans have a length. The `fixed` paths keep their values. */
export function withRulesMet(
  samples: Samples,
  given: Values,
  examples?: Values,
  fixed: readonly string[] = [],
): Values {
  const { table } = samples.entity;
  const emptySpans = (it: Values) =>
    (table.noOverlap ?? []).filter(
      (rule) => spanOrder(samples, rule, it[rule.from], it[rule.to]) >= 0,
    );
  // A check that is always tested outweighs all the others.
  const cost = (it: Values) =>
    unmetChecks(samples, it).reduce(
      (sum, check) => sum + (isAlwaysEnforced(table, check) ? 100 : 1),
      0,
    ) +
    emptySpans(it).length * 10;
  let record = given;
  const improve = (options: Iterable<Values>) => {
    const present = cost(record);
    for (const it of options)
      if (
        fixed.every((path) => isSame(samples.valueAt(it, path), samples.valueAt(given, path))) &&
        cost(it) < present
      )
        return void (record = it);
  };
  for (let round = 0; round < 3 && cost(record) > 0; round++) {
    for (const { from, to } of emptySpans(record))
      improve(candidatesFor(samples, to, [record[from]]).map((it) => withValueAt(record, to, it)));
    for (const check of unmetChecks(samples, record)) {
      if (meetsCheck(samples, record, check)) continue;
      const paths = pathsIn(samples, check.reads);
      const copied =
        examples &&
        paths.reduce((it, path) => withValueAt(it, path, valueAt(examples, path)), record);
      improve(variationsFor(samples, record, check));
      if (copied && !meetsCheck(samples, record, check)) improve([copied]);
    }
  }
  return record;
}

/** Returns whether the first sample meets the checks that every test runs with, and reports those that it does not. */
export function meetsRules(samples: Samples, problems: Problems): boolean {
  const { table } = samples.entity;
  const unmet = unmetChecks(samples, samples.all[0]?.values ?? {}).filter((it) =>
    isAlwaysEnforced(table, it),
  );
  for (const { place, reads } of unmet)
    problems.report(
      "needs-example",
      place,
      "no record was found that meets this check, and the contract tests need one",
      `give ${joinList(pathsIn(samples, reads).map(code), "and")} an \`example\` that does`,
    );
  return unmet.length === 0;
}
