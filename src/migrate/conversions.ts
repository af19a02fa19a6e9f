import type { Conversion } from "../database/migration/changes.js";
import type { Column } from "../runtime/schema/layout.js";
import type { StoredType } from "../runtime/values/field-types.js";

interface Conversions {
  /** The types that can hold every value of this one. */
  readonly wider?: readonly StoredType[];
  /** The types that can hold some of its values. */
  readonly narrower?: readonly StoredType[];
  /** The types whose values are written the same way inside JSON. */
  readonly sameInJson?: readonly StoredType[];
  /** Whether SQL can make a list of one from a value. */
  readonly canWrap?: true;
}

const conversions: Record<StoredType, Conversions> = {
  text: { narrower: ["integer", "bigint"], canWrap: true },
  uuid: { wider: ["text"], sameInJson: ["text"], canWrap: true },
  integer: {
    wider: ["number", "bigint", "decimal", "text"],
    sameInJson: ["number"],
    canWrap: true,
  },
  bigint: { wider: ["decimal", "text"], narrower: ["integer"], sameInJson: ["decimal", "text"] },
  number: { wider: ["decimal", "text"], narrower: ["integer", "bigint"] },
  decimal: { wider: ["text"], narrower: ["integer", "bigint", "number"], sameInJson: ["text"] },
  boolean: {},
  date: { wider: ["text", "datetime", "local datetime"], sameInJson: ["text"], canWrap: true },
  datetime: {},
  "local datetime": {},
  bytes: {},
  json: {},
  object: {},
};

export function conversionOf(old: Column, next: Column, isInJson: boolean): Conversion {
  const { wider, narrower, sameInJson, canWrap } = conversions[old.type];
  if (old.list !== next.list)
    return canWrap && next.list && !isInJson && old.type === next.type ? "wrapped" : "emptied";
  if (old.type === next.type) return "same";
  if (isInJson || next.list) return sameInJson?.includes(next.type) ? "same" : "emptied";
  if (wider?.includes(next.type)) return "widened";
  return narrower?.includes(next.type) ? "narrowed" : "emptied";
}

export function typeName({ list, type }: Column): string {
  return list ? `a list of ${type}` : type;
}
