import { code } from "../../diagnostics/diagnostic.js";
import { splitAtParameters } from "../../runtime/sql/parameters.js";
import { isComparable, isRequired, mapFields } from "../../runtime/values/field.js";
import type { Place } from "../../spec/place.js";
import type { Problems } from "../../spec/problems.js";
import type { ToolSpec } from "../../spec/tool-schema.js";
import type { SpecFields } from "../model.js";
import { resolveValueFields } from "../value-fields.js";
import { argumentsOf, type StandaloneTool } from "./tool.js";

/** Resolves the `input` of a standalone tool. `allowed` says which HTTP options it may have. */
export function resolveInputs(
  { input = {} }: ToolSpec,
  tool: Place,
  problems: Problems,
  allowed?: "any",
): SpecFields {
  const fields = resolveValueFields(input, tool.at("input"), problems, {
    allowed,
    takesClaims: true,
  });
  return mapFields(fields, (field, name) => {
    const spec = input[name];
    const claim = typeof spec === "object" ? spec.claim : undefined;
    if (claim === undefined) return field;
    const refuse = (message: string, hint: string) =>
      problems.report("invalid-field", field.place.at("claim").key, message, hint);
    // A filter on a claim that may be missing would let a token without it see everything.
    if (!isRequired(field))
      refuse(
        "an input from a claim cannot be optional or have a default",
        "a caller without the claim is refused",
      );
    if (!isComparable(field))
      refuse(
        `a claim cannot fill an input of the type ${field.type}`,
        "name a part of it, such as `claim: org.id`",
      );
    return { ...field, claim };
  });
}

export function splitInputs(fields: SpecFields): Pick<StandaloneTool, "arguments" | "claimed"> {
  const all = argumentsOf(fields);
  return {
    arguments: all.filter(({ field }) => field.claim === undefined),
    claimed: all.filter(({ field }) => field.claim !== undefined),
  };
}

/** Returns the name of each `:parameter` in a statement or an expression. */
export function parametersIn(sql: string): string[] {
  return splitAtParameters(sql).filter((_, at) => at % 2 === 1);
}

export function reportUnused(fields: SpecFields, statement: string, problems: Problems): void {
  const used = parametersIn(statement);
  for (const [name, { place }] of Object.entries(fields)) {
    if (used.includes(name)) continue;
    problems.report(
      "invalid-tool",
      place.key,
      `the SQL does not use ${code(name)}, so the argument would be ignored`,
      `write \`:${name}\` in it`,
    );
  }
}
