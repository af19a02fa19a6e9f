import type { DocumentNode } from "./document-node.js";
import type { HttpField } from "./fields.js";

/** How a list or an object is serialized outside JSON. It is empty for the default style. */
export type Serialization = Pick<HttpField, "style" | "explode">;

const stylesByPlace = {
  query: ["spaceDelimited", "pipeDelimited", "deepObject"],
  path: ["label", "matrix"],
  header: [],
} as const;

const collectionStyles = new Map([
  ["ssv", "spaceDelimited"],
  ["pipes", "pipeDelimited"],
]);

/**
 * Reads the style of a parameter, or of a form's `encoding`, which follows the rules of a query.
 */
export function serializationOf(
  part: DocumentNode,
  place: keyof typeof stylesByPlace,
): Serialization {
  const isSwagger = part.at("type").exists;
  const collection = part.at("collectionFormat").text ?? "csv";
  const given = isSwagger ? collectionStyles.get(collection) : part.at("style").text;
  const style = stylesByPlace[place].find((it) => it === given);
  const isUsuallyExploded = place === "query" && style === undefined;
  const explode = isSwagger ? collection === "multi" : part.at("explode").value;
  if (style === "deepObject" || typeof explode !== "boolean" || explode === isUsuallyExploded)
    return { style };
  // With `explode`, the delimited styles are the same as the default one.
  return place === "query" && explode ? {} : { style, explode };
}

/** Adds the serialization options that make a difference to this field. */
export function withSerialization(field: HttpField, { style, explode }: Serialization): HttpField {
  if (field.list || field.fields || field.type === "json") return { ...field, style, explode };
  return style === "label" || style === "matrix" ? { ...field, style } : field;
}
