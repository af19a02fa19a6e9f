import { type Field, operandOf } from "../values/field.js";
import type { DeclaredField } from "../values/inferred.js";
import { type Metric, metricsOf } from "../values/metrics.js";
import { isInside } from "../values/paths.js";
import { queryNote } from "./query-note.js";

type Operand<F> = Pick<F, keyof F & ("type" | "values" | "zone" | "description" | "unit")>;

type Optional<F> = F & { readonly optional: true };

function lookup<F extends DeclaredField>(field: F): Operand<F>;
function lookup(field: DeclaredField): DeclaredField {
  const { description, unit, example, list } = field;
  return {
    ...operandOf(field),
    ...(description !== undefined && { description }),
    ...(unit !== undefined && { unit }),
    ...(example !== undefined && !list && { example }),
  };
}

function filter<F extends DeclaredField>(field: F): Optional<Operand<F>>;
function filter(field: DeclaredField): DeclaredField {
  return { ...lookup(field), optional: true };
}

function required<F extends DeclaredField>(field: F): Omit<F, "default" | "optional">;
function required({ default: _default, optional: _optional, ...rest }: DeclaredField): Field {
  return rest;
}

function optional<F extends DeclaredField>(field: F): Optional<Omit<F, "default" | "optional">>;
function optional(field: DeclaredField): object {
  return { ...required(field), optional: true };
}

function query(paths: readonly string[]) {
  return { type: "string", optional: true, note: queryNote(paths) } as const;
}

type Reversed<Sort extends string> = Sort extends `-${infer Path}` ? Path : `-${Sort}`;

function bothDirections<const Sort extends string>(
  sorts: readonly Sort[],
): (Sort | Reversed<Sort>)[];
function bothDirections(sorts: readonly string[]): string[] {
  return sorts.flatMap((sort) => [sort, sort.startsWith("-") ? sort.slice(1) : `-${sort}`]);
}

type Choices<Value> = {
  readonly type: "enum";
  readonly values: readonly Value[];
  readonly optional: true;
  readonly note: string;
};

function groups<const Path extends string>(paths: readonly Path[]) {
  return { type: "enum", values: paths, list: true, optional: true } as const;
}

function metrics<const Measured extends string, const Counted extends string = never>(
  measured: readonly Measured[],
  counted?: readonly Counted[],
): Choices<NoInfer<Metric<Measured, Counted>>> & { readonly list: true };
function metrics(measured: readonly string[], counted?: readonly string[]): DeclaredField {
  const values = metricsOf(measured, counted);
  return { type: "enum", values, list: true, optional: true, note: "Default: count" };
}

type Listing<Value> = { readonly values: readonly Value[] };

function groupOrder<const Group extends string, const Measure extends string = "count">(
  groupBy: Listing<Group>,
  measures?: Listing<Measure>,
): Choices<NoInfer<Group | Measure | `-${Group | Measure}`>> & { readonly omitsChoices: true };
function groupOrder(groupBy: Listing<string>, measures?: Listing<string>): DeclaredField {
  const values = bothDirections([...groupBy.values, ...(measures?.values ?? ["count"])]);
  const note = "A metric or group; - for descending";
  return { type: "enum", values, omitsChoices: true, optional: true, note };
}

type Grouping<Group extends string, Measure extends string> = {
  readonly group_by: ReturnType<typeof groups<Group>>;
  readonly sort: ReturnType<typeof groupOrder<Group, Measure>>;
};

function grouping<
  const Group extends string,
  const Measured extends string,
  const Counted extends string = never,
>(paths: {
  groups: readonly Group[];
  metrics: readonly Measured[];
  distinct?: readonly Counted[];
}): NoInfer<
  Grouping<Group, Metric<Measured, Counted>> & {
    readonly metrics: ReturnType<typeof metrics<Measured, Counted>>;
  }
>;
function grouping<const Group extends string>(paths: {
  groups: readonly Group[];
}): NoInfer<Grouping<Group, "count">>;
function grouping(paths: {
  groups: readonly string[];
  metrics?: readonly string[];
  distinct?: readonly string[];
}): Record<string, DeclaredField> {
  const group_by = groups(paths.groups);
  const measures = paths.metrics && metrics(paths.metrics, paths.distinct);
  return { group_by, ...(measures && { metrics: measures }), sort: groupOrder(group_by, measures) };
}

function chosenPaths<Choice extends string, Path extends string>(
  chosen: readonly Choice[] | undefined,
  usual: readonly Path[],
  relations: readonly string[],
): readonly (Choice | Path)[] {
  if (!chosen?.length) return usual;
  return chosen.flatMap((it): (Choice | Path)[] =>
    relations.includes(it) ? usual.filter((path) => isInside(path, it)) : [it],
  );
}

function without(field: Field, choices: readonly string[]): Field {
  return { ...field, values: (field.values ?? []).filter((it) => !choices.includes(it)) };
}

/** Makes a tool's arguments from an entity's fields. */
export const arg = {
  /**
   * Finds a record by the field. It has no limits, so records stored before a limit stay reachable.
   */
  lookup,
  /** An optional value to compare the field with. It has no limits either. */
  filter,
  /** A new value that must be given. It has the field's limits, but not its default. */
  required,
  /** A new value that may be given. It has the field's limits, but not its default. */
  optional,
  /** Words to find in these fields. */
  query,
  /** The paths to group by. */
  groups,
  /** What to compute for each group: the count, a statistic of a number, or a count of distinct values. */
  metrics,
  /** What the groups are sorted by: one of the choices of `group_by` or of `metrics`. */
  groupOrder,
  /** All three: `group_by`, `metrics` if there are any, and `sort`. */
  grouping,
  /** The paths that `fields` asks for. A relation stands for the paths of it that are usually shown. */
  chosenPaths,
  /** Each sort order, followed by its reverse. */
  bothDirections,
  /** The same argument without some of its choices. */
  without,
};
