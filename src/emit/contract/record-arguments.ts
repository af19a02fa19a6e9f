import type { FieldArgument } from "../../model/tools/tool.js";
import { mapFields } from "../../runtime/values/field.js";
import { asArgument } from "../../runtime/values/json-schema.js";
import type { Values } from "../../runtime/values/json.js";

/** Converts a record's values to the arguments that a caller would send. */
export function argumentsFrom(fieldArguments: readonly FieldArgument[], record: Values): Values {
  return mapFields(
    Object.fromEntries(fieldArguments.map((it) => [it.name, it])),
    ({ field, path }) => {
      const value = record[path];
      return value === undefined ? undefined : asArgument(field, value);
    },
  );
}
