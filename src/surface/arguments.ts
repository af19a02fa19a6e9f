import type { Entity, SpecField } from "../model/model.js";
import type { Argument } from "../model/tools/tool.js";
import { type Field, type Fields, mapFields } from "../runtime/values/field.js";
import { listLimits, valueLimits } from "../runtime/values/limits.js";
import { nounOf } from "../runtime/values/table.js";
import { defaultText, endsSentence, exampleText } from "./wording.js";

const formats: Partial<Record<Field["type"], string>> = {
  email: "email address",
  url: "absolute URL",
  uuid: "UUID",
  bigint: "integer in a string",
  decimal: "decimal in a string",
  date: "YYYY-MM-DD",
  datetime: "like 2026-03-01T09:30:00Z",
  json: "JSON in a string",
  bytes: "base64",
};

/** The arguments as the server declares them, each with all that a host may strip from its schema in words. */
export function describeArguments(
  all: readonly Argument[],
  notes: ReadonlyMap<string, string | undefined> = new Map(),
): Fields {
  return Object.fromEntries(
    all.map(({ name, field }) => [name, described(field, name, notes.get(name))]),
  );
}

function described(field: SpecField, name: string, note?: string): Field {
  const {
    place: _place,
    ref,
    renamedFrom: _renamedFrom,
    renamedValues: _renamedValues,
    unit,
    example,
    unique,
    readOnly: _readOnly,
    description: own,
    fields,
    optional,
    ...rules
  } = field;
  const format =
    field.zone === false ? "local time, like 2026-03-01T09:30:00" : formats[field.type];
  const repeatsName = field.type === "email" && /e_?mail/i.test(name);
  const facts = [
    note,
    ref && referenceNote(ref.table(), name),
    unit,
    !repeatsName && format,
    ...listLimits(field),
    ...valueLimits(field).map((limit) => (field.list ? `each ${limit}` : limit)),
    unique && "unique",
    field.default !== undefined && defaultText(field.default),
    example !== undefined && exampleText(example),
  ];
  const derived = facts.filter(Boolean).join("; ");
  const description =
    own && derived ? `${own}${endsSentence(own) ? "" : ";"} ${derived}` : (own ?? derived);
  return {
    ...rules,
    ...(optional && { optional }),
    ...(fields && { fields: mapFields(fields, (part, partName) => described(part, partName)) }),
    ...(description !== "" && { description }),
  };
}

/** Nothing where the argument's name says it: `department_id`. */
function referenceNote(table: Entity["table"], name: string): string | undefined {
  const key = table.key.join();
  return name === `${table.entity}_${key}` ? undefined : `the ${key} of one ${nounOf(table)}`;
}
