import { Checker } from "../values/check.js";
import type { Fields } from "../values/field.js";
import type { MatchingFields } from "../values/inferred.js";
import { isJson, isValues, type Json, type Values } from "../values/json.js";
import { mapScalars } from "../values/walk.js";
import { fitRecord } from "./record.js";
import type { Output } from "./tool.js";
import { outputSchema } from "./view.js";

/** The same value, where a property that may be absent may also be `undefined`. */
export type Loose<T> = Json extends T
  ? T
  : T extends readonly (infer Item)[]
    ? readonly Loose<Item>[]
    : T extends object
      ? { [Name in keyof T]: Loose<T[Name]> | (undefined extends T[Name] ? undefined : never) }
      : T;

/** The output of a handler, without the properties that the spec's `output` does not declare. */
export function objectOf<Result, F extends Fields = Fields>(
  fields: F & MatchingFields<F, Result, "new">,
): Output<Loose<Result>>;
export function objectOf(fields: Fields): Output<unknown> {
  return {
    schema: outputSchema(fields),
    present(result, maxChars) {
      const declared = mapScalars({ type: "object", fields }, jsonOf(result), (_, value) => value);
      const checker = new Checker("new");
      const checked: Values = isValues(declared) ? checker.object(fields, declared) : {};
      if (!isValues(declared)) checker.report("the result", "is not an object");
      // The caller cannot fix this, so it is a server error and not invalid input.
      if (checker.problems.length > 0)
        throw new Error(
          `The handler's result does not fit the spec: ${JSON.stringify(checker.problems.slice(0, 5))}`,
        );
      return fitRecord(fields, checked, maxChars);
    },
  };
}

/** The output of a handler for which the spec declares no `output`. */
export function anyResult(): Output<Json | void> {
  const fields: Fields = { result: { type: "json" } };
  return {
    schema: outputSchema(fields),
    present: (result, maxChars) =>
      fitRecord(fields, { result: jsonOf(result ?? "done") }, maxChars),
  };
}

/** Round-trips a result through JSON, so that a `Date`, for example, becomes a string. */
function jsonOf(result: unknown): Json {
  const serialized: unknown = JSON.parse(JSON.stringify(result) ?? "null");
  if (isJson(serialized)) return serialized;
  throw new Error("The handler's result is nested too deep");
}
