import { code } from "../../diagnostics/diagnostic.js";
import type { Api } from "../../runtime/upstream/api.js";
import { bodyKind } from "../../runtime/upstream/body.js";
import { bareType, isJsonType, isTypeList } from "../../runtime/upstream/media-types.js";
import type { Operation, Parameter, WireFormat } from "../../runtime/upstream/operation.js";
import { isHeaderName } from "../../runtime/upstream/request.js";
import { isBinary, isNumberInString, isRequired, mapFields } from "../../runtime/values/field.js";
import type { LongFormToolField, ToolFieldSpec } from "../../spec/field-schema.js";
import type { Place } from "../../spec/place.js";
import type { Problems } from "../../spec/problems.js";
import { headerNameError } from "../apis.js";
import type { SpecField, SpecFields } from "../model.js";
import { NameRegistry } from "../names.js";
import { readValue } from "../values.js";
import { clearablePaths } from "./http-arguments.js";
import { longForm } from "./http-fields.js";

interface ParameterContext {
  readonly request: Operation;
  readonly api: Api;
  readonly specs: Record<string, ToolFieldSpec>;
  readonly fields: SpecFields;
  /** The tool's place in the spec. */
  readonly place: Place;
}

/** Decides where each argument of an HTTP tool goes, and how it is serialized there. */
export function resolveParameters(
  context: ParameterContext,
  problems: Problems,
): Record<string, Parameter> {
  const { request, specs, fields, place } = context;
  const variables = [...request.path.matchAll(/\{([^{}]+)\}/g)].map(([, name = ""]) => name);
  const fallback = defaultLocation(request.method);
  const parameters = mapFields(fields, (field, name): Parameter => {
    const spec = longForm(specs[name]);
    const { style, explode, allowReserved, contentType } = spec;
    const where = spec.in ?? (variables.includes(spec.as ?? name) ? "path" : fallback);
    const isInBody = where === "body" || where === "wholeBody";
    const position: Position = {
      isProperty: where === "body" && field.claim === undefined,
      holdsProperties: isInBody,
      isMergePatch: bareType(request.contentType ?? "") === "application/merge-patch+json",
    };
    return {
      in: where,
      ...wireFormatOf(field, spec, position, problems),
      ...(style && { style }),
      ...(explode !== undefined && { explode }),
      ...(allowReserved && { allowReserved }),
      ...(contentType !== undefined && { contentType }),
      ...(field.claim !== undefined && { isClaimed: true }),
    };
  });
  const all = Object.entries(parameters).map(([name, it]) => ({
    ...it,
    name,
    sent: it.as ?? name,
  }));
  const taken = new NameRegistry(problems);
  for (const parameter of all) {
    const { name, sent, in: where } = parameter;
    const at = place.at("input", name).key;
    const isAlone =
      where !== "wholeBody" || all.every((it) => it === parameter || !/body/i.test(it.in));
    const error = isAlone
      ? parameterError(parameter, sent, variables, fields[name], context)
      : "it is the whole body, so no other argument can be in the body";
    if (error !== undefined)
      problems.report("invalid-tool", at, `${code(name)} cannot be sent: ${error}`);
    taken.claim(
      `${where} ${where === "header" ? sent.toLowerCase() : sent}`,
      at,
      `two arguments go to the ${where} as ${code(sent)}`,
      "give one another `in` or `as`",
    );
  }
  const isComplete = all.length === Object.keys(specs).length;
  for (const variable of isComplete ? variables : []) {
    if (!all.some((it) => it.in === "path" && it.sent === variable))
      problems.report(
        "invalid-tool",
        place.at("http"),
        `no argument fills ${code(`{${variable}}`)}`,
        "declare it under `input`",
      );
  }
  return parameters;
}

/** Returns where an argument goes if the path does not name it. */
export function defaultLocation(method: string): "query" | "body" {
  return ["GET", "HEAD", "DELETE"].includes(method) ? "query" : "body";
}

/** Where a field is, as far as `clear` is concerned. */
interface Position {
  /** Whether it is a property of the body that a path can name. */
  readonly isProperty: boolean;
  readonly holdsProperties: boolean;
  /** In a merge patch, null removes any property. */
  readonly isMergePatch: boolean;
}

const wholeArgumentKeys = ["in", "style", "explode", "allowReserved", "contentType"] as const;

function wireFormatOf(
  field: SpecField,
  spec: LongFormToolField,
  position: Position,
  problems: Problems,
): WireFormat {
  const { type, fields, list } = field;
  const { as, sendNull, fields: specs = {} } = spec;
  const isProperty = position.holdsProperties && !list;
  const parts = mapFields(fields ?? {}, (part, name) => {
    const inner = longForm(specs[name]);
    for (const key of wholeArgumentKeys.filter((it) => inner[it] !== undefined))
      problems.report(
        "invalid-field",
        part.place.at(key).key,
        `${code(key)} applies to a whole argument, not to a part of one`,
      );
    return wireFormatOf(
      part,
      inner,
      { ...position, isProperty, holdsProperties: isProperty },
      problems,
    );
  });
  const empty = emptyOf(field, spec, position, problems);
  const requiredParts = Object.entries(fields ?? {}).flatMap(([name, it]) =>
    !it.optional || parts[name]?.sendNull ? name : [],
  );
  const isNeeded = requiredParts.length > 0 && clearablePaths(parts).length > 0;
  return {
    ...(as !== undefined && { as }),
    ...(isNumberInString({ type }) && { isNumeral: true }),
    ...(isBinary({ type }) && { isBytes: true }),
    ...(sendNull && { sendNull }),
    ...(empty !== undefined && { empty }),
    ...(isNeeded && { requiredParts }),
    ...(fields && { parts }),
  };
}

/** Returns what `clear` sends, or undefined if the field cannot be cleared. */
function emptyOf(
  field: SpecField,
  { nullable, emptyAs, sendNull }: LongFormToolField,
  { isProperty, isMergePatch }: Position,
  problems: Problems,
): WireFormat["empty"] {
  const canBeCleared = isProperty && !isRequired(field) && field.default === undefined;
  const key = emptyAs === undefined ? nullable && "nullable" : "emptyAs";
  if (key && !canBeCleared)
    problems.report(
      "invalid-field",
      field.place.at(key).key,
      `${code(key)} applies only to an optional property of the body that has no default and is not inside a list`,
    );
  if (!canBeCleared) return undefined;
  if (emptyAs !== undefined) return readValue(undefined, field.place.at("emptyAs"));
  return (nullable ?? (sendNull || isMergePatch)) ? null : undefined;
}

function parameterError(
  parameter: Parameter,
  sent: string,
  variables: readonly string[],
  field: SpecField | undefined,
  { request, api }: ParameterContext,
): string | undefined {
  const { in: where, style } = parameter;
  const kind = bodyKind(request.contentType);
  const isInForm =
    where === "query" || (where === "body" && (kind === "form" || kind === "multipart"));
  if (style && (style === "label" || style === "matrix" ? where !== "path" : !isInForm))
    return `the style ${code(style)} does not apply in the ${where}`;
  const { contentType } = parameter;
  const isPart = where === "body" && kind === "multipart";
  if (contentType !== undefined) {
    if (where === "wholeBody" || (where === "body" && !isInForm))
      return "the tool's own `contentType` gives the type of such a body";
    if (!isTypeList(contentType)) return `${code(contentType)} is not a media type`;
    if (!isPart && !isJsonType(contentType))
      return "outside a multipart body, its `contentType` can only be a JSON type";
    if (!parameter.isBytes && (style ?? parameter.explode) !== undefined)
      return "it has both a `contentType` and a style";
  }
  if (parameter.allowReserved && (isPart || !(isInForm || where === "path" || where === "cookie")))
    return `nothing is percent-encoded in the ${where}, so \`allowReserved\` does not apply`;
  if (where === "cookie")
    return isHeaderName(sent) ? undefined : `${code(sent)} is not a valid name for a cookie`;
  if (where === "path") {
    if (!variables.includes(sent)) return `the path has no ${code(`{${sent}}`)}`;
    return field?.optional && field.default === undefined
      ? "it is optional, and the path needs it"
      : undefined;
  }
  if (where === "query")
    return Object.hasOwn(api.query ?? {}, sent) ? "the API's `query` sets it" : undefined;
  if (where === "header") {
    const fixed = [
      ...Object.keys(api.headers ?? {}),
      ...((api.bearer ?? api.oauth) ? ["authorization"] : []),
    ];
    return fixed.some((it) => it.toLowerCase() === sent.toLowerCase())
      ? "the API's own settings give that header"
      : headerNameError(sent);
  }
  if (request.method === "GET" || request.method === "HEAD")
    return `a ${request.method} request has no body`;
  return where === "body" && kind === "raw"
    ? `a body of ${request.contentType} is one argument with \`in: wholeBody\``
    : undefined;
}
