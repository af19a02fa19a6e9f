import { isJsonType } from "../../runtime/upstream/media-types.js";
import { isHeaderName } from "../../runtime/upstream/request.js";
import { isObject } from "../../runtime/values/json.js";
import { contentOf, form } from "./content.js";
import type { DocumentNode } from "./document-node.js";
import type { Note } from "./omissions.js";
import { type Operation, parametersOf } from "./operations.js";
import { type Serialization, serializationOf } from "./parameter-style.js";
import type { Route } from "./route.js";
import type { Schemas } from "./schemas.js";
import type { Shape } from "./shape.js";

const places = ["path", "query", "header", "cookie"] as const;

export interface Parameter {
  readonly name: string;
  readonly place: (typeof places)[number];
  readonly shape: Shape;
  readonly isRequired: boolean;
  readonly serialization: Serialization;
}

/** The HTTP client sets these headers itself. */
const ownHeaders =
  /^(?:accept(?:-encoding)?|content-(?:type|length)|host|connection|transfer-encoding|expect|upgrade|keep-alive|te|trailer|proxy-.*)$/i;

const text: Shape = { kind: "string", keywords: {} };

/** Returns the parameters that a caller gives outside the body, path parameters first. */
export function callerParameters(
  operation: Operation,
  route: Route,
  schemas: Schemas,
  note: Note,
): Parameter[] {
  const declared = parametersOf(operation).flatMap((part) =>
    read(part, operation, route, schemas, note),
  );
  const undeclared = (name: string, place: Parameter["place"]): Parameter[] =>
    declared.some((it) => it.name === name && it.place === place)
      ? []
      : [{ name, place, shape: text, isRequired: true, serialization: {} }];
  const all = [
    ...declared,
    ...route.variables.flatMap((name) => undeclared(name, "path")),
    ...[...route.queryVariables.values()].flatMap((name) => undeclared(name, "query")),
  ];
  return [...all.filter((it) => it.place === "path"), ...all.filter((it) => it.place !== "path")];
}

function read(
  part: DocumentNode,
  { root }: Operation,
  route: Route,
  schemas: Schemas,
  note: Note,
): Parameter[] {
  const [given = "", where] = [part.at("name").text, part.at("in").text];
  const queryName = where === "path" ? route.queryVariables.get(given) : undefined;
  const [name, place] = queryName === undefined ? [given, where] : [queryName, "query"];
  const leftOut = (what: string) => {
    note(what, name);
    return [];
  };
  if (place === "body" || place === "formData") return [];
  if (place === "querystring")
    return (
      formFieldsOf(part, schemas, note) ?? leftOut("Query strings that are not forms are left out")
    );
  if (name === "" || !isPlace(place) || (place === "cookie" && !isHeaderName(name)))
    return leftOut("Parameters without a valid name or place are left out");
  if (place === "path" && !route.variables.includes(name))
    return leftOut("Path parameters that are not in the path are left out");
  if (place === "header" && (ownHeaders.test(name) || !isHeaderName(name)))
    return leftOut("Headers that a caller cannot set are left out");
  if (place === "query" && route.fixed.includes(name)) return [];
  const isRequired = place === "path" || part.at("required").value === true;
  const value = valueOf(part, place, schemas, (what) => note(what, name));
  const { serialization } = value;
  if (
    place === "path" &&
    serialization.allowReserved &&
    !root.at("openapi").text?.startsWith("3.2")
  ) {
    note("`allowReserved` does not apply to a path before OpenAPI 3.2", name);
    value.serialization = { ...serialization, allowReserved: undefined };
  }
  return [{ name, place, isRequired, ...value }];
}

function isPlace(text: string | undefined): text is Parameter["place"] {
  return places.some((it) => it === text);
}

/** Returns the fields of a `querystring` parameter as query parameters, if it is a form. */
function formFieldsOf(part: DocumentNode, schemas: Schemas, note: Note): Parameter[] | undefined {
  const content = contentOf(part, schemas);
  if (content?.type !== form || !content.shape.properties) return undefined;
  return [...content.shape.properties].map(([name, shape]) => ({
    name,
    place: "query",
    shape: shape(),
    isRequired: content.shape.required?.includes(name) ?? false,
    serialization: serializationOf(
      content.encodings.get(name) ?? part.withValue({}),
      "query",
      (what) => note(what, name),
    ),
  }));
}

function valueOf(
  part: DocumentNode,
  place: Parameter["place"],
  schemas: Schemas,
  note: (what: string) => void,
): { shape: Shape; serialization: Serialization } {
  const shape = shapeOf(part, schemas);
  if (part.at("collectionFormat").text === "tsv")
    return { shape: asText(shape, "Separated by tabs"), serialization: {} };
  const content = part.at("content").exists ? contentOf(part, schemas) : undefined;
  if (content && isJsonType(content.type))
    return { shape, serialization: { contentType: content.type } };
  if (part.at("allowEmptyValue").value === true && shape.kind !== "string")
    note("Only a text can be sent with an empty value");
  if (shape.items?.().kind === "array") note("A list inside a parameter's list is sent as JSON");
  return { shape, serialization: serializationOf(part, place, note) };
}

function shapeOf(part: DocumentNode, schemas: Schemas): Shape {
  const content = contentOf(part, schemas);
  // In OpenAPI 2.0 a parameter is its own schema.
  const shape = content?.shape ?? schemas.shapeOf(part);
  const samples = part.at("examples").entries.map(([, it]) => it.at("value").value);
  const own = Object.entries({
    description: part.at("description").text,
    deprecated: part.at("deprecated").value,
    example: part.at("example").value ?? samples.find((it) => !isObject(it)),
  }).filter(([, value]) => value !== undefined);
  const described = { ...shape, keywords: { ...shape.keywords, ...Object.fromEntries(own) } };
  const isEncoded =
    part.at("content").exists && shape.kind !== "string" && !isJsonType(content?.type ?? "");
  return isEncoded ? asText(described, `As ${content?.type}`) : described;
}

function asText({ keywords: { description } }: Shape, how: string): Shape {
  const rest = typeof description === "string" ? ` ${description}` : "";
  return { kind: "string", keywords: { description: `${how}.${rest}` } };
}
