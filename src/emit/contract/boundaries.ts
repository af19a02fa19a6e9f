import type { SpecField, SpecFields } from "../../model/model.js";
import type { FieldType } from "../../runtime/values/field-types.js";
import { type Field, isRequired } from "../../runtime/values/field.js";
import { asArgument } from "../../runtime/values/json-schema.js";
import { isValues, type Json, textOf } from "../../runtime/values/json.js";
import { lengthOf } from "../../runtime/values/limits.js";
import { beside, shifted } from "./numerals.js";
import { admitted, itemOf, longestSample, resized, sampleValues } from "./values.js";

/** A value at the edge of what an argument allows, as a caller would send it. */
export interface Edge {
  readonly circumstance: string;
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
  object: 1,
};

function allows(field: Field, value: Json): boolean {
  return admitted(field, value, "arguments") !== undefined;
}

export function edgesOf(field: SpecField, name: string): Edge[] {
  const missing: Edge[] = isRequired(field)
    ? [{ circumstance: "when missing", value: undefined, isAccepted: false }]
    : [];
  return [...missing, ...(field.list ? listEdges(field, name) : itemEdges(field, name))];
}

function listEdges(field: SpecField, name: string): Edge[] {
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
  const counted = lengths.flatMap(([circumstance, length]) => {
    if (sample === undefined || length < 0 || length * textOf(sample).length > longestSample)
      return [];
    return [
      {
        circumstance,
        value: listOf(length, sample),
        isAccepted: length >= minItems && length <= maxItems,
      },
    ];
  });
  const inner = maxItems === 0 || minItems > 100 ? [] : itemEdges(item, name);
  return [
    ...counted,
    ...inner.map((edge) => ({ ...edge, value: listOf(Math.max(minItems, 1), edge.value ?? null) })),
  ];
}

function itemEdges(field: SpecField, name: string): Edge[] {
  const samples = sampleValues(field, name).map((it) => asArgument(field, it));
  const wrong = malformed[field.type];
  const form: Edge[] = allows(field, wrong)
    ? []
    : [{ circumstance: "when malformed", value: wrong, isAccepted: false }];
  return [
    ...form,
    ...(field.fields
      ? partEdges(field.fields, samples[0])
      : limitEdges(field, samples.map(textOf))),
  ];
}

function partEdges(parts: SpecFields, sample: Json | undefined): Edge[] {
  if (!isValues(sample)) return [];
  return Object.entries(parts).flatMap(([name, part]) =>
    edgesOf(part, name).map(({ circumstance, value, isAccepted }) => ({
      circumstance: `with ${name} ${circumstance}`,
      value: { ...sample, [name]: value },
      isAccepted,
    })),
  );
}

function limitEdges(field: SpecField, samples: string[]): Edge[] {
  const { minimum, maximum, minLength, maxLength, scale } = field;
  const ofLength = (length: number) => samples.flatMap((sample) => resized(sample, length));
  const within = (circumstance: string, candidates: Json[]): Edge[] =>
    candidates
      .filter((value) => allows(field, value))
      .slice(0, 1)
      .map((value) => ({ circumstance, value, isAccepted: true }));
  // The value must break this limit alone, or the test would pass with the limit gone.
  const beyond = (limit: keyof Field, circumstance: string, candidates: Json[]): Edge[] => {
    const without: Field = { ...field, [limit]: undefined };
    const breaking = candidates.filter((value) => !allows(field, value) && allows(without, value));
    return breaking.slice(0, 1).map((value) => ({ circumstance, value, isAccepted: false }));
  };
  const unlike = samples.flatMap((sample) =>
    ["!", "a", "0"].flatMap((sign) => [
      sign + sample.slice(1),
      sign.repeat(lengthOf(sample)),
      sign + sample,
      sample + sign,
    ]),
  );
  return [
    ...(minimum === undefined
      ? []
      : [
          ...within("at the minimum", [minimum]),
          ...beyond("minimum", "below the minimum", [beside(field, minimum, -1)]),
        ]),
    ...(maximum === undefined
      ? []
      : [
          ...within("at the maximum", [maximum]),
          ...beyond("maximum", "above the maximum", [beside(field, maximum, 1)]),
        ]),
    ...(minLength === undefined
      ? []
      : [
          ...within("at its shortest", ofLength(minLength)),
          ...beyond("minLength", "when too short", ofLength(minLength - 1)),
        ]),
    ...(maxLength === undefined
      ? []
      : [
          ...within("at its longest", ofLength(maxLength)),
          ...beyond("maxLength", "when too long", ofLength(maxLength + 1)),
        ]),
    ...(scale === undefined
      ? []
      : beyond(
          "scale",
          "with too many decimal places",
          samples.map((sample) => shifted(field, sample, 1, scale + 1)),
        )),
    ...(field.pattern === undefined
      ? []
      : beyond("pattern", "against its pattern", [
          ...unlike,
          ...sampleValues({ type: field.type, place: field.place }, "other"),
        ])),
  ];
}
