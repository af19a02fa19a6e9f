import { ToolError } from "../common/errors.js";
import { type Field, isComparable, isStoredAsText, mapFields, operandOf } from "./field.js";
import type { Json, Values } from "./json.js";
import { parseScalar } from "./scalars.js";
import { nounOf, type Table } from "./table.js";

// A record of an unmanaged table keeps a value that its field's type cannot parse as it is stored.

/** Returns a stored value as its field's type, or undefined if it is unreadable. */
export function readableValue(table: Table, field: Field, value: Json): Json | undefined {
  if (!table.isUnmanaged || value === null) return value;
  const isParsed = !field.list && isComparable(field) && !isStoredAsText(field);
  return isParsed ? parseScalar(operandOf(field), value) : value;
}

/** Returns a record as filters and rules see it, which take an unreadable value for empty. */
export function withoutUnreadable(table: Table, record: Values): Values {
  if (!table.isUnmanaged) return record;
  return mapFields(table.fields, (field, name) => {
    const value = record[name];
    return value === undefined || readableValue(table, field, value) === undefined
      ? undefined
      : value;
  });
}

/** The field is not named, because the caller may not see it. */
export function unreadableInput(table: Table): ToolError {
  return new ToolError(
    "conflict",
    `This computes with a stored value of the ${nounOf(table)} that is unreadable. Correct that value first.`,
    { isExplained: true },
  );
}
