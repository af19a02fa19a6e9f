import { type Field, operandOf } from "../values/field.js";
import type { DeclaredField } from "../values/inferred.js";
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

export const metricKinds = ["sum", "avg", "min", "max"] as const;

type Metrics<Path extends string> = {
  readonly type: "enum";
  readonly values: readonly ("count" | `${(typeof metricKinds)[number]}_${Path}`)[];
  readonly list: true;
  readonly optional: true;
  readonly note: string;
};

function metrics<const Path extends string>(paths: readonly Path[]): Metrics<Path>;
function metrics(paths: readonly string[]): DeclaredField {
  const values = ["count", ...paths.flatMap((path) => metricKinds.map((it) => `${it}_${path}`))];
  return { type: "enum", values, list: true, optional: true, note: "Default: count" };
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
  /** What to compute for each group: the count, or a statistic of one of these fields. */
  metrics,
  /** Each sort order, followed by its reverse. */
  bothDirections,
  /** The same argument without some of its choices. */
  without,
};
