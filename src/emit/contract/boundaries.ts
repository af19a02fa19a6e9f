import type { SpecField, SpecFields } from "../../model/model.js";
import type { FieldType } from "../../runtime/values/field-types.js";
import { type Field, isRequired } from "../../runtime/values/field.js";
import { asArgument } from "../../runtime/values/json-schema.js";
import { isValues, type Json, textOf } from "../../runtime/values/json.js";
import { codePointLength } from "../../runtime/values/limits.js";
import { adjacentNumber, shiftDecimal } from "./numbers.js";
import { validValue, itemOf, maxSampleSize, resizeText, sampleValues } from "./sample-values.js";

/** A value at the edge of what an argument allows, as a caller would send it. */
export interface BoundaryCase {
  readonly label: string;
  readonly value: Json | undefined;
  readonly isAccepted: boolean;
}

const malformed: Record<FieldType, Json> = {
  string: {},
  text: {},
  email: "no-at-sign",
  url: "no scheme",
  uuid: "1234",
  enum: "not a choice",
  integer: 1.5,
  number: "many",
  boolean: "maybe",
  bigint: "9223372036854775808",
  decimal: "1,5",
  date: "2026-02-30",
  datetime: "noon",
  json: "{",
  bytes: "not base64!",
  image: Buffer.from("no picture").toString("base64"),
  object: 1,
};

function allows(field: Field, value: Json): boolean {
  return validValue(field, value, "arguments") !== undefined;
}

export function boundaryCasesOf(field: SpecField, name: string): BoundaryCase[] {
  const missing: BoundaryCase[] = isRequired(field)
    ? [{ label: "when missing", value: undefined, isAccepted: false }]
    : [];
  return [...missing, ...(field.list ? listCases(field, name) : itemCases(field, name))];
}

function listCases(field: SpecField, name: string): BoundaryCase[] {
  const item = itemOf(field);
  const [sample] = sampleValues(item, name).map((it) => asArgument(item, it));
  const { minItems = 0, maxItems = Infinity } = field;
  const listOf = (length: number, value: Json) => Array.from({ length }, () => value);
  const lengths: [string, number][] = [
    ["with too few items", minItems - 1],
    ["with the fewest items", field.minItems ?? -1],
    ["with the most items", maxItems],
    ["with too many items", maxItems + 1],
  ];
  const counted = lengths.flatMap(([label, length]) => {
    if (sample === undefined || length < 0 || length * textOf(sample).length > maxSampleSize)
      return [];
    return [
      {
        label,
        value: listOf(length, sample),
        isAccepted: length >= minItems && length <= maxItems,
      },
    ];
  });
  const inner = maxItems === 0 || minItems > 100 ? [] : itemCases(item, name);
  return [
    ...counted,
    ...inner.map((boundary) => ({
      ...boundary,
      value: listOf(Math.max(minItems, 1), boundary.value ?? null),
    })),
  ];
}

function itemCases(field: SpecField, name: string): BoundaryCase[] {
  const samples = sampleValues(field, name).map((it) => asArgument(field, it));
  const wrong = malformed[field.type];
  const form: BoundaryCase[] = allows(field, wrong)
    ? []
    : [{ label: "when malformed", value: wrong, isAccepted: false }];
  return [
    ...form,
    ...(field.fields
      ? partCases(field.fields, samples[0])
      : limitCases(field, samples.map(textOf))),
  ];
}

function partCases(parts: SpecFields, sample: Json | undefined): BoundaryCase[] {
  if (!isValues(sample)) return [];
  return Object.entries(parts).flatMap(([name, part]) =>
    boundaryCasesOf(part, name).map(({ label, value, isAccepted }) => ({
      label: `with ${name} ${label}`,
      value: { ...sample, [name]: value },
      isAccepted,
    })),
  );
}

function limitCases(field: SpecField, samples: string[]): BoundaryCase[] {
  const { minimum, maximum, minLength, maxLength, scale } = field;
  const ofLength = (length: number) => samples.flatMap((sample) => resizeText(sample, length));
  const accepted = (label: string, candidates: Json[]): BoundaryCase[] =>
    candidates
      .filter((value) => allows(field, value))
      .slice(0, 1)
      .map((value) => ({ label, value, isAccepted: true }));
  // The value must break this limit alone, or the test would pass with the limit gone.
  const rejected = (limit: keyof Field, label: string, candidates: Json[]): BoundaryCase[] => {
    const without: Field = { ...field, [limit]: undefined };
    const breaking = candidates.filter((value) => !allows(field, value) && allows(without, value));
    return breaking.slice(0, 1).map((value) => ({ label, value, isAccepted: false }));
  };
  const mutations = samples.flatMap((sample) =>
    ["!", "a", "0"].flatMap((character) => [
      character + sample.slice(1),
      character.repeat(codePointLength(sample)),
      character + sample,
      sample + character,
    ]),
  );
  return [
    ...(minimum === undefined
      ? []
      : [
          ...accepted("at the minimum", [minimum]),
          ...rejected("minimum", "below the minimum", [adjacentNumber(field, minimum, -1)]),
        ]),
    ...(maximum === undefined
      ? []
      : [
          ...accepted("at the maximum", [maximum]),
          ...rejected("maximum", "above the maximum", [adjacentNumber(field, maximum, 1)]),
        ]),
    ...(minLength === undefined
      ? []
      : [
          ...accepted("at the minimum length", ofLength(minLength)),
          ...rejected("minLength", "when too short", ofLength(minLength - 1)),
        ]),
    ...(maxLength === undefined
      ? []
      : [
          ...accepted("at the maximum length", ofLength(maxLength)),
          ...rejected("maxLength", "when too long", ofLength(maxLength + 1)),
        ]),
    ...(scale === undefined
      ? []
      : rejected(
          "scale",
          "with too many decimal places",
          samples.map((sample) => shiftDecimal(field, sample, 1, scale + 1)),
        )),
    ...(field.pattern === undefined
      ? []
      : rejected("pattern", "when it does not match its pattern", [
          ...mutations,
          ...sampleValues({ type: field.type, place: field.place }, "other"),
        ])),
  ];
}
