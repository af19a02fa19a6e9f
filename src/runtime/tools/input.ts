import { endsSentence } from "../text/wording.js";
import { describeAlternatives, textAlone } from "../values/alternatives.js";
import { valuePhrase } from "../values/condition-text.js";
import type { FieldType } from "../values/field-types.js";
import {
  type Field,
  isFreeText,
  isNumberInString,
  mapFields,
  type Reference,
} from "../values/field.js";
import type { DeclaredField, DeclaredFields } from "../values/inferred.js";
import { textOf } from "../values/json.js";
import { listLimits, valueLimits } from "../values/limits.js";
import { nounOf } from "../values/table.js";

/** Format hints for the types whose JSON type does not say how to write a value. */
const formats: Record<FieldType, string | undefined> = {
  string: undefined,
  text: undefined,
  integer: undefined,
  number: undefined,
  boolean: undefined,
  enum: undefined,
  object: undefined,
  email: "email address",
  url: "absolute URL",
  uuid: "UUID",
  bigint: "integer in a string",
  decimal: "decimal in a string",
  date: "YYYY-MM-DD",
  datetime: "like 2026-03-01T09:30:00Z",
  json: "JSON in a string",
  bytes: "base64",
  image: "base64 of a PNG, JPEG, GIF or WebP",
};

/**
 * Declares arguments. Some hosts strip limits and defaults from a schema, so each description
 * repeats those that a model needs and could not guess.
 */
export function defineInput<const F extends DeclaredFields>(fields: F): F;
export function defineInput(fields: DeclaredFields): DeclaredFields {
  return mapFields(fields, withDescription);
}

function withDescription(field: DeclaredField, name: string): DeclaredField {
  const {
    ref,
    unit,
    example,
    unique,
    column: _,
    transitions: _transitions,
    description: own,
    fields,
    ...rules
  } = field;
  const format =
    field.zone === false ? "local time, like 2026-03-01T09:30:00" : formats[field.type];
  const repeatsName = field.type === "email" && /e_?mail/i.test(name);
  const facts = [
    field.note,
    ref && referenceNote(ref, name),
    unit,
    field.either ? describeAlternatives(field.either) : !repeatsName && format,
    field.orOne && (isFreeText(field) ? textAlone : "a list, or one item alone"),
    ...listLimits(field),
    ...limitsToRepeat(field).map((limit) => (field.list ? `each ${limit}` : limit)),
    unique && "unique",
    field.default !== undefined && !field.isPaging && `default ${valuePhrase(field.default)}`,
    example !== undefined && `e.g. ${textOf(example)}`,
  ];
  const derived = facts.filter(Boolean).join("; ");
  const description =
    own && derived ? `${own}${endsSentence(own) ? "" : ";"} ${derived}` : (own ?? derived);
  return {
    ...rules,
    ...(fields && { fields: mapFields(fields, withDescription) }),
    ...(description !== "" && { description }),
  };
}

function limitsToRepeat(field: DeclaredField): string[] {
  if (field.isPaging) return field.maximum === undefined ? [] : [`max ${field.maximum}`];
  return isOnlyNonNegative(field) ? [] : valueLimits(field);
}

/** Whether the field is a JSON number whose only limit is a minimum of 0. */
export function isOnlyNonNegative(field: Field): boolean {
  return field.minimum === 0 && field.maximum === undefined && !isNumberInString(field);
}

/** Says what the argument refers to, unless its name does, as `department_id` would. */
export function referenceNote(ref: Reference, name: string): string | undefined {
  const table = ref.table();
  const key = table.key.join();
  return name === `${table.entity}_${key}` ? undefined : `the ${key} of one ${nounOf(table)}`;
}
