import { quote } from "../text/wording.js";
import { Checker } from "../values/check.js";
import { isValues, type Json, type Values } from "../values/json.js";
import type { Endpoint } from "./api.js";
import { type Body, bodyKind, bodyOf } from "./body.js";
import { reportClashes } from "./clashes.js";
import { withCleared } from "./clearing.js";
import type { Operation, Parameter } from "./operation.js";
import { encoderOf, formPairs, formText, inlineText } from "./serialization.js";

/** The request that the arguments produce, before the API's base URL and headers are added. */
export interface OutgoingRequest {
  readonly method: string;
  readonly path: string;
  /** Pairs of a name and its encoded value. */
  readonly query: readonly (readonly [string, string?])[];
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

function asciiJson(json: string): string {
  return json.replace(/[^ -~]/g, (it) => `\\u${it.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

export function buildRequest(
  { reserved, headers: own }: Pick<Endpoint, "reserved" | "headers">,
  operation: Operation,
  args: Values,
): OutgoingRequest {
  const checker = new Checker("arguments");
  const input = withCleared(operation, args, checker);
  const declared = (place: Parameter["in"]) =>
    Object.entries(operation.parameters ?? {}).filter(([, it]) => it.in === place);
  const given = (place: Parameter["in"]) =>
    declared(place).flatMap(([argument, parameter]): Given[] => {
      const [name, value] = [parameter.as ?? argument, input[argument]];
      return value === undefined ? [] : [{ argument, name, value, parameter }];
    });
  const variables = new Map(given("path").map((it) => [`{${it.name}}`, pathText(it, checker)]));
  const headers = given("header").map((it) => [it.name.toLowerCase(), headerText(it, checker)]);
  reportClashes(declared("cookie"), [], input, checker);
  const cookies = given("cookie").flatMap((it) => cookieTexts(it, own["cookie"] ?? "", checker));
  for (const [argument, { fileName }] of declared("body")) {
    const names = fileName === undefined ? [] : [input[fileName] ?? []].flat().filter(Boolean);
    if (names.length > [input[argument] ?? []].flat().length)
      checker.report(argument, `${fileName} names a file that is not given`);
  }
  const [template = "", search = ""] = operation.path.split(/\?(.*)/);
  const fixed = fixedPairs(search);
  const taken = [...fixed.map(([name]) => name), ...reserved];
  reportClashes(declared("query"), taken, input, checker);
  // Many servers read a form and the query as one.
  if (bodyKind(operation.contentType) === "form")
    reportClashes(declared("body"), taken, input, checker);
  checker.throwIfInvalid();
  const body = bodyOf(operation, input);
  return {
    method: operation.method,
    path: template.replace(/\{[^{}]+\}/g, (variable) => variables.get(variable) ?? variable),
    query: [
      ...fixed,
      ...given("query").flatMap(({ name, value, parameter }) => formPairs(name, value, parameter)),
    ],
    headers: {
      ...(operation.accept !== undefined && { accept: operation.accept }),
      ...(body && { "content-type": body.type }),
      ...Object.fromEntries(headers),
      ...(cookies.length > 0 && { cookie: cookies.join("; ") }),
    },
    body,
  };
}

/** An argument that has a value. `name` is what the API calls it. */
interface Given {
  readonly argument: string;
  readonly name: string;
  readonly value: Json;
  readonly parameter: Parameter;
}

function pathText({ argument, name, value, parameter }: Given, checker: Checker): string {
  const bare = inlineText(name, value, parameter.parts ? { parts: parameter.parts } : {}, String);
  // The dots of the `label` style can also form a dot segment.
  const styled = inlineText(name, value, parameter, String);
  if (bare === "" || dotSegment.test(bare) || dotSegment.test(styled))
    checker.report(
      argument,
      `got ${quote(value)}; expected a value that is not empty, and has no . or .. as a segment`,
    );
  const encode = encoderOf("path", parameter, Array.isArray(value) || isValues(value));
  return inlineText(name, value, parameter, encode);
}

function headerText({ argument, name, value, parameter }: Given, checker: Checker): string {
  const text = inlineText(name, value, parameter, parameter.contentType ? asciiJson : String);
  if (!isHeaderValue(text))
    checker.report(argument, `got ${quote(value)}; expected ASCII on one line`);
  return text;
}

/** An argument cannot replace one of the API's own cookies, which are in `ownHeader`. */
function cookieTexts(
  { argument, name, value, parameter }: Given,
  ownHeader: string,
  checker: Checker,
): string[] {
  const ownNames = ownHeader.split(";").map((it) => it.replace(/=.*/, "").trim());
  return formPairs(name, value, parameter, "cookie").map(([key, text]) => {
    if (!isHeaderName(key) || ownNames.includes(key))
      checker.report(argument, `the cookie ${quote(key)} cannot be set; leave it out`);
    return `${key}=${text}`;
  });
}

/** Returns the query that the tool's path fixes. A bare name, as in `?acl`, stays bare. */
function fixedPairs(search: string): OutgoingRequest["query"] {
  const bareNames = search.split("&").filter((it) => !it.includes("="));
  return [...new URLSearchParams(search)].map(([name, value]) =>
    bareNames.includes(name) ? [name] : [name, encodeURIComponent(value)],
  );
}

/** The API's own headers win, and its cookies are joined with the arguments'. */
export function headersFor(
  { headers: own }: Pick<Endpoint, "headers">,
  { headers, body }: OutgoingRequest,
): Record<string, string> {
  const cookie = [own["cookie"]?.replace(/[; ]+$/, ""), headers["cookie"]]
    .filter(Boolean)
    .join("; ");
  return {
    ...headers,
    ...own,
    ...(cookie !== "" && { cookie }),
    // Only the body knows its boundary.
    ...(body && bodyKind(body.type) === "multipart" && { "content-type": body.type }),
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
