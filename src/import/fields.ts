import { mapFields } from "../runtime/values/field.js";
import type { LongFormField } from "../spec/field-schema.js";
import { Commented } from "./draft.js";

/** A field in the spec's long form. Its `type` has no `?`. */
export type DraftField = Omit<LongFormField, "fields"> & {
  readonly fields?: DraftFields | undefined;
  /** A comment to print above the field. */
  readonly comment?: string | undefined;
};

export type DraftFields = { readonly [name: string]: DraftField };

/**
 * Returns the spec's `fields`, in the short form (`string?`) where a field has no other options.
 */
export function fieldsSection(fields: DraftFields): object {
  return mapFields(fields, ({ comment, type, optional, fields: parts, ...options }) => {
    const long = {
      type: type && `${type}${optional ? "?" : ""}`,
      enum: options.enum,
      ref: options.ref,
      optional: (type === undefined && optional) || undefined,
      ...options,
      fields: parts && fieldsSection(parts),
    };
    const isShort = Object.values(long).filter((it) => it !== undefined).length === 1;
    const field = isShort && long.type !== undefined ? long.type : long;
    return comment === undefined ? field : new Commented(field, comment);
  });
}

/** A table or a file's records, with the names that the spec will use. */
export interface DraftEntity {
  readonly name: string;
  /** The plural that tool names use. */
  readonly plural: string;
  /** The entity's own keys in the spec, such as `table`, `data` and `tools`. */
  readonly options: object;
  readonly key: readonly string[];
  readonly fields: DraftFields;
  /** For each reference, the name that the source gives to the relation on the other entity. */
  readonly backNames?: ReadonlyMap<string, string | undefined>;
}
