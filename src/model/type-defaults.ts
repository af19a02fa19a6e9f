import type { FieldType } from "../runtime/values/field-types.js";

/** What mcpgen does with a field of some type when the spec does not say. */
interface TypeDefaults {
  /** A search has a filter for it. */
  readonly hasFilter: boolean;
  /** An aggregate can group by it. */
  readonly isGroup: boolean;
  /** `import` may choose it as a data file's key. */
  readonly canBeKey: boolean;
  /** Its type says little about a record, so `import` puts it late in a summary. */
  readonly isOpaque: boolean;
}

export const typeDefaults: Readonly<Record<FieldType, TypeDefaults>> = {
  string: { hasFilter: true, isGroup: true, canBeKey: true, isOpaque: true },
  text: { hasFilter: false, isGroup: false, canBeKey: false, isOpaque: false },
  email: { hasFilter: true, isGroup: false, canBeKey: true, isOpaque: false },
  url: { hasFilter: false, isGroup: false, canBeKey: false, isOpaque: true },
  uuid: { hasFilter: true, isGroup: false, canBeKey: true, isOpaque: true },
  integer: { hasFilter: true, isGroup: false, canBeKey: true, isOpaque: false },
  number: { hasFilter: true, isGroup: false, canBeKey: false, isOpaque: false },
  boolean: { hasFilter: true, isGroup: true, canBeKey: false, isOpaque: false },
  bigint: { hasFilter: true, isGroup: false, canBeKey: true, isOpaque: false },
  decimal: { hasFilter: true, isGroup: false, canBeKey: true, isOpaque: false },
  date: { hasFilter: true, isGroup: true, canBeKey: true, isOpaque: false },
  datetime: { hasFilter: true, isGroup: false, canBeKey: true, isOpaque: false },
  json: { hasFilter: false, isGroup: false, canBeKey: false, isOpaque: false },
  bytes: { hasFilter: false, isGroup: false, canBeKey: false, isOpaque: false },
  image: { hasFilter: false, isGroup: false, canBeKey: false, isOpaque: false },
  enum: { hasFilter: true, isGroup: true, canBeKey: true, isOpaque: false },
  object: { hasFilter: false, isGroup: false, canBeKey: false, isOpaque: false },
};
