import { isValues, type Json, textOf, type Values } from "../values/json.js";
import type { Parameter, WireFormat } from "./operation.js";

/** Returns the properties to send, each under the name that the API uses. */
export function membersOf(
  parts: WireFormat["parts"],
  values: Values,
): [string, Json, WireFormat][] {
  return Object.keys(parts ?? values).flatMap((name): [string, Json, WireFormat][] => {
    const format = parts?.[name] ?? {};
    const value = values[name] === undefined && format.sendNull ? null : values[name];
    return value === undefined ? [] : [[format.as ?? name, value, format]];
  });
}

/** This does not use `JSON.stringify`, which cannot give a number more digits than a double has. */
export function jsonOf(value: Json, format: WireFormat): string {
  if (Array.isArray(value)) return `[${value.map((item) => jsonOf(item, format)).join(",")}]`;
  if (!isValues(value)) return format.isNumeral ? textOf(value) : JSON.stringify(value);
  const members = membersOf(format.parts, value).map(
    ([name, part, inner]) => `${JSON.stringify(name)}:${jsonOf(part, inner)}`,
  );
  return `{${members.join(",")}}`;
}

function plainText(value: Json, format: WireFormat): string {
  return typeof value === "string" ? value : value === null ? "" : jsonOf(value, format);
}

/** Returns a list's items, or an object's names and values. */
function piecesOf(value: Json, format: WireFormat): string[][] {
  if (isValues(value))
    return membersOf(format.parts, value).map(([name, part, inner]) => [
      name,
      plainText(part, inner),
    ]);
  return (Array.isArray(value) ? value : [value]).map((item) => [plainText(item, format)]);
}

/**
 * Serializes a value for a path or a header. `encode` is applied to everything but the style's own
 * punctuation.
 */
export function inlineText(
  name: string,
  value: Json,
  parameter: Parameter,
  encode: (text: string) => string,
): string {
  const { style, explode = false } = parameter;
  const pieces = piecesOf(value, parameter).map((piece) => piece.map(encode));
  const items = explode ? pieces.map((piece) => piece.join("=")) : [pieces.flat().join(",")];
  if (style === "label") return items.map((item) => `.${item}`).join("");
  if (style !== "matrix") return items.join(",");
  const hasOwnNames = explode && isValues(value);
  return items.map((item) => (hasOwnNames ? `;${item}` : `;${encode(name)}=${item}`)).join("");
}

const separators: Record<string, string> = { spaceDelimited: "%20", pipeDelimited: "|" };

/** Serializes a value for a query or a form, as pairs of a name and its encoded value. */
export function formPairs(
  name: string,
  value: Json,
  format: Omit<Parameter, "in">,
): [string, string][] {
  const separator = separators[format.style ?? ""];
  const { style, explode = separator === undefined } = format;
  if (style === "deepObject") return deepPairs(name, value, format);
  if (!explode) {
    const pieces = piecesOf(value, format).flat();
    return [[name, pieces.map(encodeURIComponent).join(separator ?? ",")]];
  }
  if (isValues(value))
    return membersOf(format.parts, value).flatMap(([inner, part, partFormat]) =>
      // An inner object is sent as JSON, because exploding it too would lose its name.
      formPairs(inner, isValues(part) ? jsonOf(part, partFormat) : part, partFormat),
    );
  return piecesOf(value, format).map((piece) => [name, encodeURIComponent(piece.join(""))]);
}

function deepPairs(name: string, value: Json, format: WireFormat): [string, string][] {
  if (Array.isArray(value))
    return value.flatMap((item, at) => deepPairs(`${name}[${at}]`, item, format));
  if (!isValues(value)) return [[name, encodeURIComponent(plainText(value, format))]];
  return membersOf(format.parts, value).flatMap(([inner, part, partFormat]) =>
    deepPairs(`${name}[${inner}]`, part, partFormat),
  );
}

export function formText(pairs: readonly (readonly [string, string])[]): string {
  return pairs.map(([name, value]) => `${encodeURIComponent(name)}=${value}`).join("&");
}
