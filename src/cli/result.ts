import { printable } from "../diagnostics/frame.js";
import { shorten } from "../runtime/text/wording.js";
import { isJson, isValues, type Json, textOf } from "../runtime/values/json.js";
import { alignColumns } from "./table.js";

function cellOf(value: Json): string {
  return value === null ? "" : printable(shorten(textOf(value).replace(/\s+/g, " "), 60));
}

/** Formats a tool's result for a terminal: a list as a table, and anything else as JSON. */
export function resultText(result: unknown): string {
  const { columns, rows, ...rest } = isJson(result) && isValues(result) ? result : {};
  if (!Array.isArray(columns) || !Array.isArray(rows)) return JSON.stringify(result, undefined, 2);
  const table = [columns, ...rows].map((row) => (Array.isArray(row) ? row.map(cellOf) : []));
  const trailer = Object.entries(rest).map(
    ([name, value]) => `${name}: ${printable(textOf(value ?? null))}`,
  );
  return [...alignColumns(table), ...(trailer.length > 0 ? ["", ...trailer] : [])].join("\n");
}
