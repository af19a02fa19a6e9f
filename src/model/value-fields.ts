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
  "renamedFrom",
  "renamedValues",
] as const;

/**
 * Resolves the arguments or result of a tool or prompt, which are not stored. `allowed` says which
 * HTTP options they may have.
 */
export function resolveValueFields(
  specs: Record<string, FieldSpec>,
  place: Place,
  problems: Problems,
  allowed: "any" | "as" | "none" = "none",
): SpecFields {
  const fields = resolveFields(specs, place, problems);
  const visit = (field: SpecField): void => {
    for (const name of requestOptionNames) {
      if (allowed === "any" || allowed === name || field.place.at(name) === field.place) continue;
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
    Object.values(field.fields ?? {}).forEach(visit);
  };
  Object.values(fields).forEach(visit);
  return fields;
}

/** Resolves a tool's `output`. Returns undefined if it declares none. */
export function resolveOutput(
  { output = {} }: ToolSpec,
  tool: Place,
  problems: Problems,
  allowed?: "as",
): SpecFields | undefined {
  return Object.keys(output).length > 0
    ? resolveValueFields(output, tool.at("output"), problems, allowed)
    : undefined;
}
