import type { Argument } from "../model/tools/tool.js";
import { defineInput } from "../runtime/tools/input.js";
import { type Fields, mapFields } from "../runtime/values/field.js";
import type { DeclaredField } from "../runtime/values/inferred.js";

/** Returns the arguments as the server advertises them. `notes` says what each does in its tool. */
export function describeArguments(
  all: readonly Argument[],
  notes: ReadonlyMap<string, string | undefined> = new Map(),
): Fields {
  const declared = all.map(({ name, field }): [string, DeclaredField] => {
    const note = notes.get(name);
    return [name, { ...runtimeOptions(field), ...(note !== undefined && { note }) }];
  });
  return defineInput(Object.fromEntries(declared));
}

/** Drops the options that only the generator reads. */
function runtimeOptions(field: Argument["field"]): DeclaredField {
  const {
    place: _place,
    renamedFrom: _renamedFrom,
    renamedValues: _renamedValues,
    readOnly: _readOnly,
    fields,
    optional,
    ...options
  } = field;
  return {
    ...options,
    ...(optional && { optional }),
    ...(fields && { fields: mapFields(fields, runtimeOptions) }),
  };
}
