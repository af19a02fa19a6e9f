import type { ColumnShape } from "../../database/catalog/catalog.js";
import { textTypeOf } from "../../database/catalog/lengths.js";
import { uuidBytes } from "../../runtime/unmanaged/coerce.js";
import type { FieldNode } from "./syntax.js";

/** Prisma's client writes every `DateTime` in UTC, even to a column without a zone. */
const scalars = new Map<string, ColumnShape>([
  ["String", { type: "string" }],
  ["Boolean", { type: "boolean" }],
  ["Int", { type: "integer" }],
  ["BigInt", { type: "bigint" }],
  ["Float", { type: "number" }],
  ["Decimal", { type: "decimal" }],
  ["DateTime", { type: "datetime" }],
  ["Json", { type: "json" }],
  ["Bytes", { type: "bytes" }],
]);

export const scalarNames = [...scalars.keys()];

const timeOfDay: ColumnShape = {
  type: "string",
  lossReason: "is a time of day, which is read as text",
};

/** The native types that change a scalar's shape, given their arguments. */
const natives = new Map<string, (sizes: number[]) => ColumnShape>([
  ["Uuid", () => ({ type: "uuid" })],
  ["VarChar", ([maxLength]) => ({ type: "string", maxLength })],
  ["Char", ([maxLength]) => ({ type: "string", maxLength })],
  ["MediumText", () => ({ type: "text" })],
  ["LongText", () => ({ type: "text" })],
  [
    "Decimal",
    ([, scale]) => ({ type: "decimal", scale: Number(scale) <= 100 ? scale : undefined }),
  ],
  ["Money", () => ({ type: "decimal", scale: 2 })],
  ["Date", () => ({ type: "date" })],
  ["Time", () => timeOfDay],
  ["Timetz", () => timeOfDay],
]);

/** Returns the shape of one value of a scalar field. An identifying text is never a long one. */
export function scalarShape(
  field: FieldNode,
  isIdentifying: boolean,
  stringLength: number | undefined,
): ColumnShape | undefined {
  const native = field.attributes.find(({ member }) => member !== undefined);
  const sizes = native?.items
    .filter(({ kind }) => kind === "number")
    .map(({ text }) => Number(text));
  // Bytes cannot be a key, but 16 of them can be written as a UUID.
  if (isIdentifying && native?.member === "Binary" && sizes?.[0] === uuidBytes)
    return { type: "uuid" };
  const shape = natives.get(native?.member ?? "")?.(sizes ?? []) ?? scalars.get(field.type.text);
  if (shape?.type !== "string" || shape.lossReason) return shape;
  const maxLength = native ? shape.maxLength : stringLength;
  const isShort = isIdentifying || field.isList;
  return { type: isShort ? "string" : textTypeOf(field.name, undefined, maxLength), maxLength };
}
