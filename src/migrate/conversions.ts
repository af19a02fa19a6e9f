import type { Conversion } from "../database/migration/changes.js";
import type { Column } from "../runtime/schema/layout.js";

type Type = Column["type"];

const wider: Partial<Record<Type, Type[]>> = {
  integer: ["number", "bigint", "decimal", "text"],
  bigint: ["decimal", "text"],
  number: ["decimal", "text"],
  decimal: ["text"],
  uuid: ["text"],
  date: ["text", "datetime", "local datetime"],
};

const narrower: Partial<Record<Type, Type[]>> = {
  number: ["integer", "bigint"],
  bigint: ["integer"],
  decimal: ["integer", "bigint", "number"],
  text: ["integer", "bigint"],
};

/** Inside JSON, these pairs are spelled alike. */
const alikeInJson = [
  "integer number",
  "bigint decimal",
  "bigint text",
  "decimal text",
  "uuid text",
  "date text",
];

export function conversionOf(old: Column, next: Column, isInJson: boolean): Conversion {
  if (old.list !== next.list) {
    const canWrap =
      next.list &&
      !isInJson &&
      old.type === next.type &&
      ["text", "integer", "uuid", "date"].includes(old.type);
    return canWrap ? "wrapped" : "emptied";
  }
  if (old.type === next.type) return "same";
  if (isInJson || next.list)
    return alikeInJson.includes(`${old.type} ${next.type}`) ? "same" : "emptied";
  if (wider[old.type]?.includes(next.type)) return "widened";
  return narrower[old.type]?.includes(next.type) ? "narrowed" : "emptied";
}

export function typeName({ list, type }: Column): string {
  return list ? `a list of ${type}` : type;
}
