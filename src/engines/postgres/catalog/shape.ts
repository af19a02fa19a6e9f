import type { ColumnShape } from "../../../database/catalog/catalog.js";
import { choicesIn } from "../../../database/catalog/expressions.js";
import { isComparable } from "../../../runtime/values/field.js";
import type { ColumnRow, CatalogContext, TypeRow } from "./queries.js";
import { syntax } from "./syntax.js";

const plainShapes = new Map<string, ColumnShape>([
  ["bool", { type: "boolean" }],
  ["int2", { type: "integer" }],
  ["int4", { type: "integer" }],
  ["int8", { type: "bigint" }],
  ["float4", { type: "number" }],
  ["float8", { type: "number" }],
  ["text", { type: "string" }],
  ["citext", { type: "string" }],
  ["name", { type: "string" }],
  ["uuid", { type: "uuid" }],
  ["date", { type: "date" }],
  ["timestamp", { type: "datetime", zone: false }],
  ["timestamptz", { type: "datetime" }],
  ["json", { type: "json" }],
  ["jsonb", { type: "json" }],
  ["bytea", { type: "bytes" }],
]);

/** A type modifier includes the size of a value's header. */
const header = 4;

/** Returns a type, followed by its base types if it is a domain. */
export function domainChainOf(types: CatalogContext["types"], id: number): TypeRow[] {
  const type = types.get(id);
  return type ? [type, ...domainChainOf(types, type.base)] : [];
}

export function shapeOf(types: CatalogContext["types"], column: ColumnRow): ColumnShape {
  const shape = column.dimensions > 1 ? undefined : knownShape(types, column.type, column.modifier);
  return shape ?? { type: "string", lossReason: `is ${column.declared}, which is read as text` };
}

function knownShape(
  types: CatalogContext["types"],
  id: number,
  modifier: number,
): ColumnShape | undefined {
  const type = types.get(id);
  if (!type) return undefined;
  if (type.base !== 0) {
    const base = knownShape(types, type.base, type.modifier);
    const [list] = type.checks.flatMap((it) => choicesIn(it, syntax) ?? []);
    return list && base?.type === "string" ? { ...base, choices: list.choices } : base;
  }
  if (type.element !== 0) {
    const item = knownShape(types, type.element, modifier);
    return item && !item.list && isComparable(item) ? { ...item, list: true } : undefined;
  }
  if (type.labels.length > 0) return { type: "string", choices: type.labels };
  if (type.scale !== null) return { type: "decimal", scale: type.scale };
  const size = modifier < 0 ? undefined : modifier - header;
  if (type.name === "varchar" || type.name === "bpchar") return { type: "string", maxLength: size };
  return type.name === "numeric" ? numericShape(size) : plainShapes.get(type.name);
}

function numericShape(size: number | undefined): ColumnShape {
  if (size === undefined) return { type: "decimal" };
  const [precision, scale] = [size >> 16, size & 0xffff];
  if (scale === 0 && precision <= 15) return { type: "integer" };
  return { type: "decimal", scale: scale <= 100 ? scale : undefined };
}
