import { code } from "../diagnostics/diagnostic.js";
import { type FieldSpec, requestOptionNames } from "../spec/field-schema.js";
import type { Place } from "../spec/place.js";
import type { Problems } from "../spec/problems.js";
import type { ToolSpec } from "../spec/tool-schema.js";
import { resolveFields } from "./fields.js";
import type { SpecField, SpecFields } from "./model.js";

const storageOptions = [
  "unique",
  "column",
  "readOnly",
  "hidden",
  "auto",
  "timeFormat",
  "renamedFrom",
  "renamedValues",
] as const;

interface ValueOptions {
  /** Which HTTP options the fields may have. */
  readonly allowed?: "any" | "reply" | undefined;
  /** Whether a whole field may have `claim`. */
  readonly takesClaims?: boolean;
}

/** Resolves the arguments or result of a tool or prompt, which are not stored. */
export function resolveValueFields(
  specs: Record<string, FieldSpec>,
  place: Place,
  problems: Problems,
  { allowed, takesClaims = false }: ValueOptions = {},
): SpecFields {
  const fields = resolveFields(specs, place, problems);
  const visit = (field: SpecField, mayHaveClaim: boolean): void => {
    if (!mayHaveClaim && field.place.has("claim"))
      problems.report(
        "invalid-field",
        field.place.at("claim").key,
        "`claim` applies only to a whole input of a tool",
      );
    for (const name of requestOptionNames) {
      const isAllowed = allowed === "any" || (allowed === "reply" && ["as", "in"].includes(name));
      if (isAllowed || !field.place.has(name)) continue;
      problems.report(
        "invalid-field",
        field.place.at(name).key,
        `${code(name)} applies only to the ${name === "as" ? "fields" : "input"} of an \`http\` tool`,
      );
    }
    for (const name of storageOptions.filter((it) => field[it] !== undefined)) {
      problems.report(
        "invalid-field",
        field.place.at(name).key,
        `${code(name)} applies only to the fields of an entity`,
      );
    }
    for (const part of Object.values(field.fields ?? {})) visit(part, false);
  };
  for (const field of Object.values(fields)) visit(field, takesClaims);
  return fields;
}

/** Resolves a tool's `output`. Returns undefined if it declares none. */
export function resolveOutput(
  { output = {} }: ToolSpec,
  tool: Place,
  problems: Problems,
  allowed?: "reply",
): SpecFields | undefined {
  return Object.keys(output).length > 0
    ? resolveValueFields(output, tool.at("output"), problems, { allowed })
    : undefined;
}
