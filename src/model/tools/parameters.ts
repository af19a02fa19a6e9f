import { code } from "../../diagnostics/diagnostic.js";
import type { Api } from "../../runtime/upstream/api.js";
import { bodyKind } from "../../runtime/upstream/body.js";
import type { Operation, Parameter, WireFormat } from "../../runtime/upstream/operation.js";
import { isBinary, isNumberInString, mapFields } from "../../runtime/values/field.js";
import type { LongFormToolField, ToolFieldSpec } from "../../spec/field-schema.js";
import type { Place } from "../../spec/place.js";
import type { Problems } from "../../spec/problems.js";
import { headerNameError } from "../apis.js";
import type { SpecField, SpecFields } from "../model.js";
import { NameRegistry } from "../names.js";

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
    const { style, explode } = spec;
    return {
      in: spec.in ?? (variables.includes(spec.as ?? name) ? "path" : fallback),
      ...spellingOf(field, spec, problems),
      ...(style && { style }),
      ...(explode !== undefined && { explode }),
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

function longForm(spec: ToolFieldSpec | undefined): LongFormToolField {
  return typeof spec === "object" ? spec : {};
}

function spellingOf(
  { type, fields }: SpecField,
  { as, sendNull, fields: specs = {} }: LongFormToolField,
  problems: Problems,
): WireFormat {
  const parts = mapFields(fields ?? {}, (part, name) => {
    const spec = longForm(specs[name]);
    for (const key of (["in", "style", "explode"] as const).filter((it) => spec[it] !== undefined))
      problems.report(
        "invalid-field",
        part.place.at(key).key,
        `${code(key)} applies to a whole argument, not to a part of one`,
      );
    return spellingOf(part, spec, problems);
  });
  return {
    ...(as !== undefined && { as }),
    ...(isNumberInString({ type }) && { isNumeral: true }),
    ...(isBinary({ type }) && { isBytes: true }),
    ...(sendNull && { sendNull }),
    ...(fields && { parts }),
  };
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
  const isInForm = where === "query" || (where === "body" && kind === "form");
  if (style && (style === "label" || style === "matrix" ? where !== "path" : !isInForm))
    return `the style ${code(style)} does not apply in the ${where}`;
  if (where === "path") {
    if (!variables.includes(sent)) return `the path has no ${code(`{${sent}}`)}`;
    return field?.optional && field.default === undefined
      ? "it is optional, and the path needs it"
      : undefined;
  }
  if (where === "query")
    return Object.hasOwn(api.query ?? {}, sent) ? "the API's `query` sets it" : undefined;
  if (where === "header") {
    const fixed = [...Object.keys(api.headers ?? {}), ...(api.bearer ? ["authorization"] : [])];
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
