import type { Node, Scalar } from "../values/data-node.js";
import {
  type Field,
  isBinary,
  isFreeText,
  isInteger,
  isNumeric,
  isRequired,
} from "../values/field.js";
import { parseJson } from "./json.js";
import { isAmbiguousNumber } from "./numbers.js";

const nullMarker = /^(?:null|\\N|#?n\/?a|nan|none|-|–|—)$/i;

/** Returns whether a scalar means "no value". In a text field, "N/A" may be the intended text. */
export function isBlank(field: Field, { kind, text }: Scalar): boolean {
  if (kind === "null")
    return field.type !== "json" || field.list === true || field.optional === true;
  const textual = isFreeText(field) && !field.list;
  if (kind !== "cell")
    return (
      kind === "string" && text === "" && !textual && field.type !== "json" && !isBinary(field)
    );
  if (text === "") return !field.list || !isRequired(field);
  const isChoice = field.values?.some((value) => value.toLowerCase() === text.toLowerCase());
  return !textual && !isChoice && field.optional === true && nullMarker.test(text);
}

/** Parses the list, object or JSON value in a table cell. */
export function unpack(field: Field, cell: Scalar): Node {
  const parsed = parseJson(cell.text, cell.start, () => undefined);
  if (parsed && (!field.list || parsed.kind === "list")) return parsed;
  if (!field.list || (field.fields && cell.text !== "")) return cell;
  // `[spa, gym]`, `spa; gym` and `spa, gym` are lists too. A quoted item that contains the
  // separator would need a real parser, so such a cell is left as it is.
  const inner = cell.text.replace(/^\[(.*)\]$/s, "$1");
  const quoted = /^\s*(["']).*\1\s*$/s;
  const separator = [";", "|", "\n"].find((sign) => inner.includes(sign)) ?? ",";
  const mayBeOneNumber =
    isAmbiguousNumber(cell.text) || (/^[+-]?\d+,\d+$/.test(cell.text) && !isInteger(field));
  if (isNumeric(field) && mayBeOneNumber && cell.text.includes(",")) return cell;
  const texts = inner
    .split(separator)
    .map((item) => item.trim())
    .filter((item) => item !== "");
  if (texts.some((item) => /^["']/.test(item) && !quoted.test(item))) return cell;
  const items = texts.map((item) => ({
    ...cell,
    text: quoted.test(item) ? item.slice(1, -1) : item,
  }));
  return { kind: "list", items, start: cell.start, end: cell.end };
}
