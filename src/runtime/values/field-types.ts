/** The types that a spec names with `type`. */
export const scalarTypes = [
  "string",
  "text",
  "email",
  "url",
  "uuid",
  "integer",
  "number",
  "boolean",
  "bigint",
  "decimal",
  "date",
  "datetime",
  "json",
  "bytes",
  "image",
] as const;

export type ScalarType = (typeof scalarTypes)[number];

export const fieldTypes = [...scalarTypes, "enum", "object"] as const;

export type FieldType = (typeof fieldTypes)[number];

/**
 * The types of columns. Field types that differ only in validation share one. Snapshots store these
 * names.
 */
export const storedTypes = [
  "text",
  "uuid",
  "integer",
  "bigint",
  "number",
  "decimal",
  "boolean",
  "date",
  "datetime",
  "local datetime",
  "bytes",
  "json",
  "object",
] as const;

export type StoredType = (typeof storedTypes)[number];

export function isStoredAsDocument(type: StoredType): boolean {
  return documentTypes.has(type);
}

/**
 * Types of one family are parsed, compared and limited in the same way. Every `calendar` value
 * includes a date.
 */
export type Family =
  | "text"
  | "enum"
  | "uuid"
  | "number"
  | "boolean"
  | "calendar"
  | "binary"
  | "document";

interface TypeTraits {
  readonly family: Family;
  readonly stored: StoredType;
  /** The type of an argument in JSON Schema. A number that must keep every digit is a string. */
  readonly jsonType: "string" | "integer" | "number" | "boolean" | "object";
  /** The `format` of an argument in JSON Schema. */
  readonly format?: string;
  /** Any string is a valid value, including the empty string. */
  readonly isFreeText?: true;
  /** A value is a number without a fraction. */
  readonly isInteger?: true;
  /** A value may be long, so it is not sorted by, indexed or put in a default summary. */
  readonly isLarge?: true;
  /** People identify a record by such a value, as they do by a name or an address. */
  readonly isLabel?: true;
}

export const typeTraits: Readonly<Record<FieldType, TypeTraits>> = {
  string: { family: "text", stored: "text", jsonType: "string", isFreeText: true, isLabel: true },
  text: { family: "text", stored: "text", jsonType: "string", isFreeText: true, isLarge: true },
  email: { family: "text", stored: "text", jsonType: "string", format: "email", isLabel: true },
  url: { family: "text", stored: "text", jsonType: "string", format: "uri" },
  uuid: { family: "uuid", stored: "uuid", jsonType: "string", format: "uuid" },
  integer: { family: "number", stored: "integer", jsonType: "integer", isInteger: true },
  number: { family: "number", stored: "number", jsonType: "number" },
  boolean: { family: "boolean", stored: "boolean", jsonType: "boolean" },
  bigint: { family: "number", stored: "bigint", jsonType: "string", isInteger: true },
  decimal: { family: "number", stored: "decimal", jsonType: "string" },
  date: { family: "calendar", stored: "date", jsonType: "string", format: "date" },
  datetime: { family: "calendar", stored: "datetime", jsonType: "string", format: "date-time" },
  json: { family: "document", stored: "json", jsonType: "string", isLarge: true },
  bytes: { family: "binary", stored: "bytes", jsonType: "string", isLarge: true },
  image: { family: "binary", stored: "bytes", jsonType: "string", isLarge: true },
  enum: { family: "enum", stored: "text", jsonType: "string" },
  object: { family: "document", stored: "object", jsonType: "object" },
};

interface FamilyTraits {
  /** Two values can be tested for equality, so the field can be a filter, a key or a group. */
  readonly isComparable: boolean;
  /** The range operators, such as `lt` and `gt`, apply. */
  readonly isOrdered: boolean;
  /** There are too few distinct values for an index to help. */
  readonly hasFewValues: boolean;
}

export const familyTraits: Readonly<Record<Family, FamilyTraits>> = {
  text: { isComparable: true, isOrdered: true, hasFewValues: false },
  enum: { isComparable: true, isOrdered: false, hasFewValues: true },
  uuid: { isComparable: true, isOrdered: false, hasFewValues: false },
  number: { isComparable: true, isOrdered: true, hasFewValues: false },
  boolean: { isComparable: true, isOrdered: false, hasFewValues: true },
  calendar: { isComparable: true, isOrdered: true, hasFewValues: false },
  binary: { isComparable: false, isOrdered: false, hasFewValues: false },
  document: { isComparable: false, isOrdered: false, hasFewValues: false },
};

const documentTypes = new Set(
  Object.values(typeTraits).flatMap(({ family, stored }) =>
    family === "document" ? [stored] : [],
  ),
);

export function typesWhere(
  predicate: (field: { readonly type: FieldType }) => boolean,
): FieldType[] {
  return fieldTypes.filter((type) => predicate({ type }));
}
