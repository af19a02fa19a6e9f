import { fieldOf } from "../../model/paths.js";
import { traitsOf } from "../../model/tools/kinds.js";
import type { Assignment, EntityTool } from "../../model/tools/tool.js";
import { expressionInputsOf } from "../../model/tools/usage.js";
import { DataError } from "../../runtime/sql/data-error.js";
import type { Values } from "../../runtime/values/json.js";
import { timeFor } from "../../runtime/values/time.js";
import { canCompute } from "./evaluation.js";
import { valueOf } from "./rule-oracle.js";
import { sampleValues, validValue } from "./sample-values.js";
import type { Samples } from "./samples.js";

/** Returns a value for each argument that a tool's expressions read: if possible, one that suits a sample. */
export function inputsFor(tool: EntityTool, samples: Samples): Values {
  const names = expressionInputsOf(tool);
  const choices = tool.arguments
    .filter(({ name }) => names.includes(name))
    .map(({ name, field }) => [name, sampleValues(field, name)] as const);
  const options = [0, 1, 2, 3].map((at) =>
    Object.fromEntries(choices.map(([name, values]) => [name, values[at] ?? values[0]])),
  );
  const suits = (inputs: Values) =>
    samples.all.some(({ values }) =>
      assignedAt(traitsOf(tool).set, samples, values, inputs, undefined),
    );
  return options.find(suits) ?? options[0] ?? {};
}

/**
 * Returns what the expressions and `now` give a record at a time, or undefined if a field would
 * refuse that, or a test cannot know.
 */
export function assignedAt(
  set: readonly Assignment[],
  samples: Samples,
  record: Values,
  inputs: Values,
  time: string | undefined,
): Values | undefined {
  const { table } = samples.entity;
  const values: Values = {};
  for (const it of set) {
    const field = fieldOf(table, it.name);
    if ("auto" in it && time) values[it.name] = timeFor(field, time);
    if (!("expression" in it)) continue;
    if (!canCompute(table, it.expression)) return undefined;
    try {
      const value = valueOf(samples, record, field, it.expression, {
        inputs,
        ...(time && { time }),
      });
      values[it.name] = value === undefined ? value : validValue(field, value);
      if (values[it.name] === undefined && (value !== undefined || !field.optional))
        return undefined;
    } catch (error) {
      if (error instanceof DataError) return undefined;
      throw error;
    }
  }
  return values;
}
