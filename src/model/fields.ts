import { code } from "../diagnostics/diagnostic.js";
import { type FieldType, scalarTypes } from "../runtime/values/field-types.js";
import { mapFields } from "../runtime/values/field.js";
import type { FieldSpec, LongFormField } from "../spec/field-schema.js";
import type { Place } from "../spec/place.js";
import type { Problems } from "../spec/problems.js";
import {
  type OptionError,
  impliedType,
  impossibleLimits,
  misplacedOptions,
} from "./field-rules.js";
import { maxNestingDepth } from "./limits.js";
import type { SpecField, SpecFields } from "./model.js";
import { isValidName, NameRegistry } from "./names.js";
import type { ReferenceResolver } from "./references.js";
import { readCheckedValue } from "./values.js";

/** Returns the valid fields. The others are reported and left out. */
export function resolveFields(
  specs: Record<string, FieldSpec>,
  place: Place,
  problems: Problems,
  resolveReference?: ReferenceResolver,
  depth = 0,
): SpecFields {
  const columns = new NameRegistry(problems);
  return mapFields(specs, (spec, name) => {
    const here = place.at(name);
    if (!isValidName("field", name, here.key, problems)) return undefined;
    const long = typeof spec === "string" ? { type: spec } : spec;
    if (long.computed !== undefined) {
      const message = "only a whole field of an entity can be computed";
      problems.report("invalid-field", here.at("computed").key, message);
      return problems.markBroken(name);
    }
    const target =
      long.ref === undefined
        ? {}
        : resolveReference
          ? resolveReference(long, name, here)
          : problems.report(
              "invalid-field",
              here.at("ref").key,
              "only a whole field of an entity can be a reference",
              "give it the key's type",
            );
    const field = target && resolveField(long, target, here, problems, depth);
    const column = field?.column ?? name;
    const message = `two fields are stored as ${code(column)}`;
    const isFree = columns.claim(
      column.toLowerCase(),
      here.key,
      message,
      "databases ignore case; give one another `column`",
    );
    return field && isFree ? field : problems.markBroken(name);
  });
}

function resolveField(
  spec: LongFormField,
  target: Partial<SpecField>,
  place: Place,
  problems: Problems,
  depth: number,
): SpecField | undefined {
  const passes = (errors: Iterable<OptionError>) =>
    [...errors].map(({ option, message, hint }) =>
      problems.report("invalid-field", place.at(option).key, message, hint),
    ).length === 0;
  const type = target.type ?? typeOf(spec, place, problems);
  const optional = spec.optional === true || spec.type?.endsWith("?") === true;
  if (!type || !passes(misplacedOptions({ ...spec, optional }, type, depth > 0))) return undefined;

  const fields = spec.fields && partsOf(spec.fields, place, problems, depth);
  if (spec.fields && !fields) return undefined;
  const field: SpecField = {
    ...target,
    type,
    place,
    ...(spec.enum && { values: spec.enum.map((_, index) => place.at("enum", index).text) }),
    ...(spec.renamedValues && { renamedValues: renamedValuesOf(spec, place) }),
    ...(spec.transitions && { transitions: transitionsOf(spec, place) }),
    ...(fields && { fields }),
    ...(optional && { optional }),
    ...plainOptions(spec),
    ...boundsOf(spec, type, place, problems),
  };
  if (!passes(impossibleLimits(field)) || !hasKnownStates(field, problems)) return undefined;

  const [fallback, example] = (["default", "example"] as const).map((option) =>
    spec[option] === undefined
      ? undefined
      : readCheckedValue(field, place.at(option), option, problems),
  );
  if (spec.default !== undefined && fallback === undefined) return undefined;
  return {
    ...field,
    ...(fallback !== undefined && { default: fallback }),
    ...(example !== undefined && { example }),
  };
}

/**
 * Follows chains of renames, so that a removed choice that was renamed twice maps to its final
 * name.
 */
function renamedValuesOf(
  { enum: choices = [] }: LongFormField,
  place: Place,
): Record<string, string> {
  const { node } = place.at("renamedValues");
  const written = new Map(
    (node.kind === "mapping" ? node.entries : []).map(({ key }) => [
      key.text,
      place.at("renamedValues", key.text).text,
    ]),
  );
  const current = choices.map((_, index) => place.at("enum", index).text);
  const last = (value: string, steps: number): string =>
    current.includes(value) || steps === 0 ? value : last(written.get(value) ?? value, steps - 1);
  return Object.fromEntries(
    [...written].map(([old, next]) => [
      old,
      current.includes(old) ? next : last(next, written.size),
    ]),
  );
}

function typeOf(spec: LongFormField, place: Place, problems: Problems): FieldType | undefined {
  const named = scalarTypes.find((type) => type === spec.type?.replace("?", ""));
  // JSON Schema puts `type: string` beside `enum`, so that is accepted.
  const types = [
    spec.enum && ("enum" as const),
    spec.fields && ("object" as const),
    spec.enum && named === "string" ? undefined : named,
  ].filter((it) => it !== undefined);
  if (types.length > 1)
    return problems.report(
      "invalid-field",
      place.key,
      "a field has only one of `type`, `enum` and `fields`",
    );
  const implied = spec.auto && impliedType(spec.auto);
  return (
    types[0] ??
    implied ??
    problems.report(
      "missing-key",
      place.key,
      "the field has no type",
      "give it `type`, `enum` or `fields`",
    )
  );
}

function hasKnownStates({ transitions = {}, values = [], place }: SpecField, problems: Problems) {
  const states = Object.entries(transitions).flatMap(([from, next]) => [
    [from, place.at("transitions", from).key] as const,
    ...next.map((it, at) => [it, place.at("transitions", from, at)] as const),
  ]);
  const unknown = states.filter(([state]) => !values.includes(state));
  for (const [state, at] of unknown) problems.reportUnknown(at, "choice", state, values);
  return unknown.length === 0;
}

function partsOf(
  specs: Record<string, FieldSpec>,
  place: Place,
  problems: Problems,
  depth: number,
): SpecFields | undefined {
  const declared = Object.keys(specs).length;
  if (declared === 0)
    return problems.report(
      "invalid-field",
      place.at("fields"),
      "an object needs at least one field",
      "use `json` for any value",
    );
  if (depth === maxNestingDepth)
    return problems.report(
      "invalid-field",
      place.key,
      `objects nest at most ${maxNestingDepth} deep`,
      "use `json` for the rest",
    );
  const parts = resolveFields(specs, place.at("fields"), problems, undefined, depth + 1);
  return Object.keys(parts).length === declared ? parts : undefined;
}

function transitionsOf(
  { transitions = {} }: LongFormField,
  place: Place,
): Record<string, string[]> {
  return Object.fromEntries(
    Object.entries(transitions).map(([from, next]) => [
      from,
      [next].flat().map((_, at) => place.at("transitions", from, at).text),
    ]),
  );
}

function plainOptions(spec: LongFormField): Partial<SpecField> {
  const { list, description, unit, minLength, maxLength, pattern, minItems, maxItems, scale } =
    spec;
  const { zone, dateOrder, timeFormat, unique, column, readOnly, hidden, renamedFrom } = spec;
  const { auto, length } = spec;
  return {
    ...(list && { list }),
    ...(description !== undefined && { description: description.trim() }),
    ...(unit !== undefined && { unit }),
    ...(minLength !== undefined && { minLength }),
    ...(maxLength !== undefined && { maxLength }),
    ...(pattern !== undefined && { pattern }),
    ...(minItems !== undefined && { minItems }),
    ...(maxItems !== undefined && { maxItems }),
    ...(scale !== undefined && { scale }),
    ...(zone === false && { zone }),
    ...(dateOrder && { dateOrder }),
    ...(timeFormat && { timeFormat }),
    ...(unique && { unique }),
    ...(column !== undefined && { column }),
    ...(readOnly && { readOnly }),
    ...(hidden && { hidden }),
    ...(auto && { auto }),
    ...(length !== undefined && { length }),
    ...(renamedFrom !== undefined && { renamedFrom }),
  };
}

function boundsOf(
  spec: LongFormField,
  type: FieldType,
  place: Place,
  problems: Problems,
): Partial<SpecField> {
  const [minimum, maximum] = (["minimum", "maximum"] as const).map((option) => {
    const bound =
      spec[option] === undefined
        ? undefined
        : readCheckedValue({ type }, place.at(option), option, problems);
    return typeof bound === "number" || typeof bound === "string" ? bound : undefined;
  });
  return { ...(minimum !== undefined && { minimum }), ...(maximum !== undefined && { maximum }) };
}
