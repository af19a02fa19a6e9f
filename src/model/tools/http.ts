import { code } from "../../diagnostics/diagnostic.js";
import { besideBody } from "../../runtime/tools/reply.js";
import { bodyKind } from "../../runtime/upstream/body.js";
import { isTypeList, typesIn } from "../../runtime/upstream/media-types.js";
import { methods, type Operation, safeMethods } from "../../runtime/upstream/operation.js";
import type { Place } from "../../spec/place.js";
import type { Problems } from "../../spec/problems.js";
import type { ToolSpec } from "../../spec/tool-schema.js";
import type { SpecFields } from "../model.js";
import { resolveOutput } from "../value-fields.js";
import { nextPropertyOf, withDerivedArguments } from "./http-arguments.js";
import { asPassedOn, splitOutput } from "./http-fields.js";
import { resolveInputs, splitInputs } from "./inputs.js";
import { resolveParameters } from "./parameters.js";
import { type ResolveContext, type HttpTool } from "./tool.js";
import { computedResult, noPaths, noUserCode, type StandaloneKindDefinition } from "./traits.js";

const requestLinePattern = new RegExp(String.raw`^(${methods.join("|")}) +(/[^#\p{Cc}]*)$`, "iu");

export const httpKind: StandaloneKindDefinition<HttpTool> = {
  options: [
    "api",
    "input",
    "output",
    "pick",
    "list",
    "writes",
    "contentType",
    "optionalBody",
    "accept",
    "paged",
    "format",
  ],
  usage: "http",
  resolve: resolveHttp,
  forReader: (tool) => tool,
  traits: ({ output, headers, list, format, operation, writes }) => ({
    ...noPaths,
    ...noUserCode,
    ...computedResult(
      () =>
        list
          ? (output ?? {})
          : {
              ...(output ?? { result: { type: "json" } }),
              ...besideBody({ headers, next: nextPropertyOf(operation) }),
            },
      list ? format : undefined,
    ),
    api: operation.api,
    writes,
  }),
};

function resolveHttp({ base, spec, format, apis, problems }: ResolveContext): HttpTool | undefined {
  const { name, place } = base;
  const { input = {}, list = false, contentType, accept, optionalBody } = spec;
  const requestLine = parseRequestLine(spec.http ?? "", place.at("http"), problems);
  if (!requestLine) return undefined;
  const { method, path } = requestLine;
  const apiName = spec.api ?? (apis.size === 1 ? [...apis.keys()].join() : undefined);
  const api = apis.get(apiName ?? "");
  if (apiName === undefined) {
    const hint = apis.size === 0 ? "add `apis: { name: { url: … } }` to the spec" : "give it `api`";
    return problems.report(
      "missing-key",
      place.key,
      `${code(name)} does not say which API it calls`,
      hint,
    );
  }
  if (!api) return problems.reportUnknown(place.at("api"), "API", apiName, [...apis.keys()]);
  const declared = resolveOutput(spec, place, problems, "reply") ?? {};
  const { output, headers } = splitOutput(declared, spec.output ?? {}, list, problems);
  const isComplete = Object.keys(declared).length === Object.keys(spec.output ?? {}).length;
  if (list && !output && isComplete)
    problems.report(
      "missing-key",
      place.at("list").key,
      "`list` needs `output`",
      "give the fields of one item",
    );
  checkMediaTypes(spec, place, problems);
  if (method === "HEAD" && output)
    problems.report(
      "invalid-tool",
      place.at("output").key,
      "the reply to a HEAD request has no body, so its `output` is only of headers",
    );
  const writes = spec.writes ?? !safeMethods.includes(method);
  if (spec.paged && writes)
    problems.report(
      "invalid-tool",
      place.at("paged").key,
      "a tool that writes cannot be paged, because each page would repeat the write",
      "if it only reads, give it `writes: false`",
    );
  const fields = asPassedOn(resolveInputs(spec, place, problems, "any"), input, problems);
  const request: Operation = {
    api: apiName,
    method,
    path,
    ...(contentType !== undefined && { contentType }),
    ...(optionalBody && { isBodyOptional: true }),
    ...(accept !== undefined && { accept }),
  };
  const parameters = resolveParameters({ request, api, specs: input, fields, place }, problems);
  const derived = withDerivedArguments({
    operation: { ...request, ...(Object.keys(parameters).length > 0 && { parameters }) },
    input: fields,
    shown: Object.keys({ ...(!list && output), ...headers }),
    isPaged:
      spec.paged ?? (!writes && (list || mayReturnList({ ...request, parameters }, name, output))),
    place,
  });
  return {
    ...base,
    kind: "http",
    operation: derived.operation,
    ...splitInputs(derived.input),
    output,
    headers,
    pick: spec.pick,
    list,
    writes,
    format,
  };
}

function parseRequestLine(
  text: string,
  place: Place,
  problems: Problems,
): { method: string; path: string } | undefined {
  const [, verb, path] = requestLinePattern.exec(text.trim()) ?? [];
  if (verb === undefined || path === undefined)
    return problems.report(
      "invalid-value",
      place,
      "a request is a method and a path, like `GET /pets/{id}`",
      "the host belongs in `apis`",
    );
  if (
    /\/(?:\.|%2e){1,2}(?:$|[/?])|\\|\?.*[{}]/i.test(path) ||
    /[{}]/.test(path.replace(/\{[^{}/]+\}/g, ""))
  )
    return problems.report(
      "invalid-value",
      place,
      "a path has no . or .. segment, and `{name}` only before any `?`",
      "an argument goes to the query by itself",
    );
  return { method: verb.toUpperCase(), path };
}

function checkMediaTypes(
  { contentType, accept }: ToolSpec,
  place: Place,
  problems: Problems,
): void {
  for (const [key, types] of [
    ["contentType", contentType],
    ["accept", accept],
  ] as const) {
    // Only a file's type can be chosen among several.
    const isOne = types !== undefined && typesIn(types).length === 1;
    const mayBeMany =
      key === "accept" || typesIn(types ?? "").every((it) => bodyKind(it) === "raw");
    if (types !== undefined && !(isTypeList(types) && (isOne || mayBeMany)))
      problems.report("invalid-value", place.at(key), `${code(types)} is not a media type`);
  }
}

/** Guesses whether a reply may be paged, since few APIs document their `Link` header. A path that ends in an id is taken for one record. */
function mayReturnList(
  { method, path, parameters = {}, accept = "*/*" }: Operation,
  name: string,
  output: SpecFields | undefined,
): boolean {
  if (method === "HEAD" || method === "OPTIONS" || !/json|xml|csv|yaml|^\*/.test(accept))
    return false;
  // A request such as `GET /ping` declares nothing, so only its words can suggest a list.
  if (!output && Object.keys(parameters).length === 0)
    return /list|search|find|feed|histor|\?|s(?:[_./ ]|$)/i.test(`${name} ${path}`);
  const holdsList = (fields: SpecFields): boolean =>
    Object.values(fields).some((it) => it.list || it.type === "json" || holdsList(it.fields ?? {}));
  return !output || (!/\}\/?(?:\?|$)/.test(path) && holdsList(output));
}
