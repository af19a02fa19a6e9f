import { quote } from "../text/wording.js";
import { Checker } from "../values/check.js";
import type { Values } from "../values/json.js";
import type { Endpoint } from "./api.js";
import { type Body, bodyKind, bodyOf } from "./body.js";
import { reportClashes } from "./clashes.js";
import type { Operation, Parameter } from "./operation.js";
import { formPairs, formText, inlineText } from "./serialization.js";

/** The request that the arguments produce, before the API's base URL and headers are added. */
export interface OutgoingRequest {
  readonly method: string;
  readonly path: string;
  /** Pairs of a name and its encoded value. */
  readonly query: readonly (readonly [string, string])[];
  readonly headers: Readonly<Record<string, string>>;
  readonly body: Body | undefined;
}

/** Encoding keeps a slash inside its segment, but some servers decode before they route. */
const dotSegment = /(?:^|[/\\])(?:\.|%2e){1,2}(?:$|[/\\;])/i;

export function isHeaderName(text: string): boolean {
  return /^[\w!#$%&'*+.^`|~-]+$/.test(text);
}

export function isHeaderValue(text: string): boolean {
  return /^[\t -~]*$/.test(text);
}

export function buildRequest(
  { reserved }: Pick<Endpoint, "reserved">,
  operation: Operation,
  input: Values,
): OutgoingRequest {
  const checker = new Checker("arguments");
  const declared = (place: Parameter["in"]) =>
    Object.entries(operation.parameters ?? {}).filter(([, it]) => it.in === place);
  const given = (place: Parameter["in"]) =>
    declared(place).flatMap(([argument, parameter]) => {
      const [name, value] = [parameter.as ?? argument, input[argument]];
      return value === undefined ? [] : [{ argument, name, value, parameter }];
    });
  const variables = given("path").map(({ argument, name, value, parameter }) => {
    const bare = inlineText(
      name,
      value,
      { in: "path", ...(parameter.parts && { parts: parameter.parts }) },
      String,
    );
    // The dots of the `label` style can also form a dot segment.
    if (
      bare === "" ||
      dotSegment.test(bare) ||
      dotSegment.test(inlineText(name, value, parameter, String))
    )
      checker.report(
        argument,
        `got ${quote(value)}; expected a value that is not empty, and has no . or .. as a segment`,
      );
    return [`{${name}}`, inlineText(name, value, parameter, encodeURIComponent)] as const;
  });
  const headers = given("header").map(({ argument, name, value, parameter }) => {
    const text = inlineText(name, value, parameter, String);
    if (!isHeaderValue(text))
      checker.report(argument, `got ${quote(value)}; expected ASCII on one line`);
    return [name.toLowerCase(), text] as const;
  });
  const [template = "", search] = operation.path.split(/\?(.*)/);
  const fixed = new URLSearchParams(search);
  const taken = [...fixed.keys(), ...reserved];
  reportClashes(declared("query"), taken, input, checker);
  // Many servers read a form and the query as one.
  if (bodyKind(operation.contentType) === "form")
    reportClashes(declared("body"), taken, input, checker);
  checker.throwIfInvalid();
  const values = new Map<string, string>(variables);
  const body = bodyOf(operation, input);
  const hasType = body !== undefined && !(body instanceof FormData);
  return {
    method: operation.method,
    path: template.replace(/\{[^{}]+\}/g, (variable) => values.get(variable) ?? variable),
    query: [
      ...[...fixed].map(([name, value]) => [name, encodeURIComponent(value)] as const),
      ...given("query").flatMap(({ name, value, parameter }) => formPairs(name, value, parameter)),
    ],
    headers: {
      ...(hasType && { "content-type": operation.contentType ?? "application/json" }),
      ...Object.fromEntries(headers),
    },
    body,
  };
}

/** The path is appended to the API's base path, and cannot change any other part of the URL. */
export function urlOf(
  { base, query: fixed }: Pick<Endpoint, "base" | "query">,
  { path, query }: OutgoingRequest,
): URL {
  const own = Object.entries(fixed).map(
    ([name, value]) => [name, encodeURIComponent(value)] as const,
  );
  const given = query.filter(([name]) => !Object.hasOwn(fixed, name));
  const url = new URL(base);
  url.pathname = base.pathname.replace(/\/$/, "") + path;
  url.search = [base.search.slice(1), formText([...given, ...own])].filter(Boolean).join("&");
  return url;
}
