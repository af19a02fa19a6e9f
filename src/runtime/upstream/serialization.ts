import { isValues, type Json, textOf, type Values } from "../values/json.js";
import type { Parameter, Spelling } from "./operation.js";

/** The properties that go to the API, each with its name there. */
export function membersOf(parts: Spelling["parts"], values: Values): [string, Json, Spelling][] {
  return Object.keys(parts ?? values).flatMap((name): [string, Json, Spelling][] => {
    const spelling = parts?.[name] ?? {};
    const value = values[name] === undefined && spelling.sendNull ? null : values[name];
    return value === undefined ? [] : [[spelling.as ?? name, value, spelling]];
  });
}

/** Written by hand, because `JSON.stringify` cannot give a number more digits than a double has. */
export function jsonOf(value: Json, spelling: Spelling): string {
  if (Array.isArray(value)) return `[${value.map((item) => jsonOf(item, spelling)).join(",")}]`;
  if (!isValues(value)) return spelling.isNumeral ? textOf(value) : JSON.stringify(value);
  const members = membersOf(spelling.parts, value).map(
    ([name, part, inner]) => `${JSON.stringify(name)}:${jsonOf(part, inner)}`,
  );
  return `{${members.join(",")}}`;
}

function plain(value: Json, spelling: Spelling): string {
  return typeof value === "string" ? value : value === null ? "" : jsonOf(value, spelling);
}

/** A list's items, or an object's names and values. */
function piecesOf(value: Json, spelling: Spelling): string[][] {
  if (isValues(value))
    return membersOf(spelling.parts, value).map(([name, part, inner]) => [
      name,
      plain(part, inner),
    ]);
  return (Array.isArray(value) ? value : [value]).map((item) => [plain(item, spelling)]);
}

/** For a path or a header. `encode` is applied to everything but the style's own punctuation. */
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

/** For a query or a form: names, each with its encoded value. */
export function formPairs(
  name: string,
  value: Json,
  spelling: Omit<Parameter, "in">,
): [string, string][] {
  const separator = separators[spelling.style ?? ""];
  const { style, explode = separator === undefined } = spelling;
  if (style === "deepObject") return deepPairs(name, value, spelling);
  if (!explode) {
    const pieces = piecesOf(value, spelling).flat();
    return [[name, pieces.map(encodeURIComponent).join(separator ?? ",")]];
  }
  if (isValues(value))
    return membersOf(spelling.parts, value).flatMap(([inner, part, its]) =>
      // Spread in its turn, an inner object would lose its name.
      formPairs(inner, isValues(part) ? jsonOf(part, its) : part, its),
    );
  return piecesOf(value, spelling).map((piece) => [name, encodeURIComponent(piece.join(""))]);
}

function deepPairs(name: string, value: Json, spelling: Spelling): [string, string][] {
  if (Array.isArray(value))
    return value.flatMap((item, at) => deepPairs(`${name}[${at}]`, item, spelling));
  if (!isValues(value)) return [[name, encodeURIComponent(plain(value, spelling))]];
  return membersOf(spelling.parts, value).flatMap(([inner, part, its]) =>
    deepPairs(`${name}[${inner}]`, part, its),
  );
}

export function formText(pairs: readonly (readonly [string, string])[]): string {
  return pairs.map(([name, value]) => `${encodeURIComponent(name)}=${value}`).join("&");
}
