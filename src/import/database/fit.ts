import type { Catalog, Column, Shape } from "../../database/catalog/catalog.js";
import { isBlank, isValueOf, shown } from "../../database/catalog/values.js";
import { code } from "../../diagnostics/diagnostic.js";
import { series } from "../../runtime/text/wording.js";
import { type Field, isFreeText, isNumeric, isTemporal } from "../../runtime/values/field.js";

type Kind = Pick<Field, "type" | "list" | "zone" | "dateOrder" | "values">;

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
  const { dateOrder } = column.shape;
  if (isTemporal(kind) && dateOrder && kind.dateOrder !== dateOrder)
    return {
      reason: `has the ${dateOrder === "dmy" ? "day" : "month"} first`,
      isFatal: kind.dateOrder !== undefined,
    };
  const values = (column.values ?? []).filter((it) => !isBlank(it));
  const fit = type === "postgres" ? declaredFit(kind, column.shape) : "full";
  if (fit === "none" || fit === "partial" || (fit === "by values" && values.length === 0))
    return { reason: `is ${column.declared}`, isFatal: fit === "none" };
  const odd = values.filter((it) => !isValueOf(kind, it));
  if (odd[0] === undefined) return undefined;
  const isFatal = kind.type === "enum" || odd.length * 2 > values.length;
  return { reason: `holds ${shown(odd[0])}`, isFatal };
}

/** How well a PostgreSQL type serves a field, which reads texts and counted times by their meaning. */
function declaredFit(kind: Kind, shape: Shape): "full" | "partial" | "by values" | "none" {
  const { type, list = false, zone = true } = kind;
  const stored = { type: shape.type };
  if (type === "json" || type === "object" || (list && shape.type === "json"))
    return shape.type === "json" ? "full" : "partial";
  if (list !== (shape.list ?? false)) return "none";
  if (["string", "text", "email", "url", "enum"].includes(type)) return "full";
  if (isFreeText(stored)) return type === "bytes" || list ? "partial" : "by values";
  const isWhole = shape.type === "integer" || shape.type === "bigint" || shape.scale === 0;
  if (type === "integer" || type === "bigint") return isWhole ? "full" : "none";
  if (isNumeric(kind)) return isNumeric(stored) ? "full" : "none";
  if (type === shape.type && zone === (shape.zone ?? true)) return "full";
  if (isWhole && (type === "boolean" || isTemporal(kind))) return "full";
  return isTemporal(kind) && isTemporal(stored) ? "partial" : "none";
}
