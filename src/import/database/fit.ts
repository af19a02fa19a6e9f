import { code } from "../../diagnostics/diagnostic.js";
import { series } from "../../runtime/text/wording.js";
import { type Field, isFreeText, isNumeric } from "../../runtime/values/field.js";
import type { Catalog, Column } from "./catalog.js";
import { isBlank, isTextType, isValueOf, shown } from "./values.js";

type Kind = Pick<Field, "type" | "list" | "zone" | "values">;

export interface Misfit {
  /** Completes "the column …". */
  readonly reason: string;
  /** False where the field still suits most values. */
  readonly isFatal: boolean;
}

/** What keeps a field of this kind from holding all of a column's values. */
export function misfitOf(kind: Kind, column: Column, type: Catalog["type"]): Misfit | undefined {
  if (isFreeText(kind) && !kind.list) return undefined;
  const unlisted = column.shape.choices?.filter((it) => kind.values?.includes(it) === false) ?? [];
  if (unlisted.length > 0)
    return { reason: `also allows ${series(unlisted.map(code), "and")}`, isFatal: true };
  if (type === "postgres" && !takes(kind, column))
    return { reason: `is ${column.declared}`, isFatal: true };
  const values = (column.values ?? []).filter((it) => !isBlank(it) || isTextType(kind.type));
  const odd = values.filter((it) => !isValueOf(kind, it));
  if (odd[0] === undefined) return undefined;
  const isFatal = kind.type === "enum" || odd.length * 2 > values.length;
  return { reason: `holds ${shown(odd[0])}`, isFatal };
}

/** By PostgreSQL's declared type, which the values keep to. */
function takes({ type, list = false, zone = true }: Kind, { shape }: Column): boolean {
  if (shape.type === "json" && (list || type === "object" || type === "json")) return true;
  if (list !== (shape.list ?? false)) return false;
  if (isTextType(type) && type !== "bytes") return true;
  if (type === "integer" || type === "bigint")
    return shape.type === "integer" || shape.type === "bigint" || shape.scale === 0;
  if (isNumeric({ type })) return isNumeric(shape);
  return type === shape.type && zone === (shape.zone ?? true);
}
