import { code } from "../diagnostics/diagnostic.js";
import { nameAdvice } from "../runtime/sql/bind/advice.js";
import { bindComputedField } from "../runtime/sql/bind/computed-field.js";
import type { Parser } from "../runtime/sql/parser.js";
import { refuse } from "../runtime/sql/query-error.js";
import { type Expression, recordSource } from "../runtime/sql/tree.js";
import { contentsOf } from "../runtime/sql/walk.js";
import type { Computation } from "../runtime/values/field.js";
import type { LongFormField } from "../spec/field-schema.js";
import type { Place } from "../spec/place.js";
import type { Problems } from "../spec/problems.js";
import type { EntityTable, SpecField } from "./model.js";
import { fieldOf } from "./paths.js";
import { bindReporting } from "./sql-errors.js";
import { readCheckedValue } from "./values.js";

export interface ComputedContext {
  readonly table: EntityTable;
  readonly timeZone: string;
  readonly parse: Parser;
  readonly problems: Problems;
  /** Returns the path that these names mean, once all that it leads through is resolved. */
  readonly pathOf: (names: readonly string[]) => string;
}

const options = ["computed", "description", "unit", "example", "hidden", "scale"];

/** A computed field is written out wherever another reads it, so sizes can multiply. */
const maxSize = 2000;

export function resolveComputed(
  spec: LongFormField,
  place: Place,
  context: ComputedContext,
): SpecField | undefined {
  const { table, timeZone, parse, problems, pathOf } = context;
  const misplaced = Object.keys(spec).filter((option) => !options.includes(option));
  for (const option of misplaced)
    problems.report(
      "invalid-field",
      place.at(option).key,
      `a computed field cannot have ${code(option)}`,
      option === "type"
        ? "its type is inferred; to change it, write a cast such as `::integer`"
        : "nothing is stored or written",
    );
  const source = place.at("computed");
  const bound = bindReporting(source, problems, () =>
    bindComputedField(parse, source.text, { table, timeZone, pathOf, scale: spec.scale }),
  );
  if (!bound || misplaced.length > 0) return undefined;

  const { expressions } = contentsOf(bound.expression);
  const paths = recordPathsIn(bound.expression);
  const inputs = paths.map((path) => fieldOf(table, path));
  const size = inputs.reduce((sum, it) => sum + (it.computed?.size ?? 0), expressions.length);
  if (size > maxSize)
    return problems.report(
      "invalid-sql",
      source,
      `with the computed fields that it reads, the expression has more than ${maxSize} parts`,
      "read each computed field fewer times",
    );
  const hiddenInput = paths.find((_, at) => inputs[at]?.hidden);
  const { description, unit, hidden } = spec;
  const field: SpecField = {
    ...bound.field,
    place,
    readOnly: true,
    ...(description !== undefined && { description: description.trim() }),
    ...(unit !== undefined && { unit }),
    ...((hidden === true || hiddenInput !== undefined) && { hidden: true }),
    computed: { ...computationOf(source, bound.expression), size, hiddenInput },
  };
  const example =
    spec.example === undefined
      ? undefined
      : readCheckedValue(field, place.at("example"), "example", problems);
  return example === undefined ? field : { ...field, example };
}

/** Returns the record's paths that an expression reads, once for each use. */
function recordPathsIn(expression: Expression): string[] {
  return contentsOf(expression).expressions.flatMap((it) =>
    it.kind === "column" && it.source === recordSource ? [String(it.name)] : [],
  );
}

export function computationOf({ text }: Place, expression: Expression): Computation {
  const reads = [...new Set(recordPathsIn(expression))];
  return { text: text.trim(), reads, expression: JSON.stringify(expression) };
}

export function refuseUnknown(path: string, known: readonly string[]): never {
  return refuse(`There is no field ${path}.${nameAdvice(path, known, "fields")}`);
}
