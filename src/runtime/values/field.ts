import type { Alternative } from "./alternatives.js";
import { type Family, familyTraits, type FieldType, typeTraits } from "./field-types.js";
import type { Json } from "./json.js";
import type { Table } from "./table.js";

/** The kinds of random id that the server makes. */
export const idKinds = ["uuid", "uuid7", "cuid", "cuid2", "ulid", "nanoid"] as const;

export const autoKinds = ["increment", ...idKinds, "created", "updated", "version"] as const;

/** The two ways in which Prisma keeps a time in a database that has no type for one. */
export const timeFormats = ["iso8601", "unixepoch-ms"] as const;

export const dateOrders = ["dmy", "mdy"] as const;

/**
 * Describes a value. The advertised schema, the validation and the column are all derived from it.
 */
export interface Field {
  readonly type: FieldType;
  /** The choices of an enum. */
  readonly values?: readonly string[];
  /** For each choice, those that it may change to. */
  readonly transitions?: { readonly [from: string]: readonly string[] };
  /** For an argument: its schema leaves the choices out, as its description tells them in fewer words. */
  readonly omitsChoices?: boolean;
  /** For an argument: it is a list's `sort` or `limit`, whose default only the schema states. */
  readonly isPaging?: boolean;
  /** The parts of an object. */
  readonly fields?: Fields;
  readonly list?: boolean;
  readonly optional?: boolean;
  readonly default?: Json;
  readonly description?: string;
  /** A bound is a string if the type is `bigint` or `decimal`. */
  readonly minimum?: number | string;
  readonly maximum?: number | string;
  readonly minLength?: number;
  readonly maxLength?: number;
  readonly pattern?: string;
  readonly minItems?: number;
  readonly maxItems?: number;
  readonly scale?: number;
  readonly zone?: boolean;
  /** The order of day and month in external dates such as 05/04/2026. */
  readonly dateOrder?: (typeof dateOrders)[number];
  /** How an unmanaged column's owner writes times. With either format, a number is in milliseconds. */
  readonly timeFormat?: (typeof timeFormats)[number];
  readonly column?: string;
  /** The field's name in an API's reply. */
  readonly as?: string;
  /** For a `json` argument: the kinds of value that it takes, each as it is given. */
  readonly either?: readonly Alternative[];
  /** For an argument that is a list: one item alone is also allowed, and stays alone. */
  readonly orOne?: boolean;
  /** For an argument that is passed on: a time keeps its offset, a UUID its case, and `{}` and an empty file count as given. */
  readonly isVerbatim?: boolean;
  /** For an optional argument: null or "" is a value if the one with this name is given, or has one of these values. */
  readonly meantWith?: { readonly name: string; readonly values?: readonly string[] };
  readonly hidden?: boolean;
  /** For a tool's input: the caller's claim that fills it. Such an input is not an argument. */
  readonly claim?: string;
  readonly auto?: (typeof autoKinds)[number];
  /** The number of characters in a new `nanoid`. */
  readonly length?: number;
  /** The zone whose clock gives an automatic day or wall time. Default: UTC. */
  readonly timeZone?: string;
  readonly ref?: Reference;
  readonly computed?: Computation;
}

/** An expression over one record: that of a computed field, a check or an assignment. */
export interface Computation {
  /** The expression as the spec has it. */
  readonly text: string;
  /** The paths that it reads. */
  readonly reads: readonly string[];
  /** The bound expression, as JSON. */
  readonly expression: string;
}

export const deleteRules = ["restrict", "cascade", "clear"] as const;

export type OnDelete = (typeof deleteRules)[number];

/** Declares that a field holds the key of another record. */
export interface Reference {
  /** The name of that record in paths: `department` in `department.name`. */
  readonly as: string;
  /** This is a function because two tables may refer to each other. */
  readonly table: () => Table;
  readonly onDelete: OnDelete;
}

export type Fields = { readonly [name: string]: Field };

type Typed = Pick<Field, "type">;

export function familyOf({ type }: Typed): Family {
  return typeTraits[type].family;
}

export function isText(field: Typed): boolean {
  return familyOf(field) === "text";
}

export function isFreeText({ type }: Typed): boolean {
  return typeTraits[type].isFreeText === true;
}

/** True for the text types and for enums. */
export function isStoredAsText({ type }: Typed): boolean {
  return typeTraits[type].stored === "text";
}

export function isNumeric(field: Typed): boolean {
  return familyOf(field) === "number";
}

export function isInteger({ type }: Typed): boolean {
  return typeTraits[type].isInteger === true;
}

/** Whether a number is sent as a string of digits, because a JSON number could round it. */
export function isNumberInString(field: Typed): boolean {
  return isNumeric(field) && typeTraits[field.type].jsonType === "string";
}

export function isTemporal(field: Typed): boolean {
  return familyOf(field) === "calendar";
}

/** Whether a value is a point in time, as opposed to a day or a local time. */
export function isInstant({ type, zone }: Pick<Field, "type" | "zone">): boolean {
  return typeTraits[type].stored === "datetime" && zone !== false;
}

export function isBinary(field: Typed): boolean {
  return familyOf(field) === "binary";
}

/** True for `json` and for nested objects. */
export function isJsonDocument(field: Typed): boolean {
  return familyOf(field) === "document";
}

export function isComparable(field: Typed): boolean {
  return familyTraits[familyOf(field)].isComparable;
}

export function isOrdered(field: Typed): boolean {
  return familyTraits[familyOf(field)].isOrdered;
}

export function hasFewValues(field: Typed): boolean {
  return familyTraits[familyOf(field)].hasFewValues;
}

export function isLarge({ type }: Typed): boolean {
  return typeTraits[type].isLarge === true;
}

export function isRandomId({ auto }: { readonly auto?: Field["auto"] | undefined }): boolean {
  return idKinds.some((it) => it === auto);
}

/** Whether the server fills it in with a day or a wall time, which depend on the time zone. */
export function isSetByLocalClock(field: Field): boolean {
  return field.auto !== undefined && isTemporal(field) && !isInstant(field);
}

/** Whether a value must be given, because nothing else would fill it in. */
export function isRequired(field: Field): boolean {
  return !field.optional && field.default === undefined && field.auto === undefined;
}

/** Returns the field's type without its limits, for the operand of a filter or a lookup. */
export function operandOf({ type, values, zone }: Field): Pick<Field, "type" | "values" | "zone"> {
  return { type, ...(values && { values }), ...(zone === false && { zone }) };
}

export function mapFields<From, To>(
  fields: { readonly [name: string]: From },
  change: (field: From, name: string) => To | undefined,
): { [name: string]: To } {
  const changed: { [name: string]: To } = {};
  for (const [name, field] of Object.entries(fields)) {
    const result = change(field, name);
    if (result !== undefined) changed[name] = result;
  }
  return changed;
}
