import { code } from "../../diagnostics/diagnostic.js";
import { methods, safeMethods } from "../../runtime/upstream/operation.js";
import { mapFields } from "../../runtime/values/field.js";
import type { ToolFieldSpec } from "../../spec/field-schema.js";
import type { SpecFields } from "../model.js";
import { resolveOutput } from "../value-fields.js";
import { resolveInputs, splitInputs } from "./inputs.js";
import { resolveParameters } from "./parameters.js";
import { type ResolveContext, type HttpTool } from "./tool.js";
import { computedResult, noPaths, noUserCode, type StandaloneKindDefinition } from "./traits.js";

const requestLine = new RegExp(String.raw`^(${methods.join("|")}) +(/[^#\p{Cc}]*)$`, "iu");

export const httpKind: StandaloneKindDefinition<HttpTool> = {
  options: ["api", "input", "output", "pick", "list", "writes", "contentType", "format"],
  usage: "http",
  resolve: resolveHttp,
  forReader: (tool) => tool,
  traits: ({ output, list, format, operation, writes }) => ({
    ...noPaths,
    ...noUserCode,
    ...computedResult(
      () => output ?? (list ? {} : { result: { type: "json" } }),
      list ? format : undefined,
    ),
    api: operation.api,
    writes,
  }),
};

function resolveHttp({ base, spec, format, apis, problems }: ResolveContext): HttpTool | undefined {
  const { name, place } = base;
  const { input = {}, output = {}, list = false, contentType } = spec;
  const [, verb, path] = requestLine.exec(spec.http?.trim() ?? "") ?? [];
  if (verb === undefined || path === undefined)
    return problems.report(
      "invalid-value",
      place.at("http"),
      "a request is a method and a path, like `GET /pets/{id}`",
      "the host belongs in `apis`",
    );
  if (
    /\/(?:\.|%2e){1,2}(?:$|[/?])|\\|\?.*[{}]/i.test(path) ||
    /[{}]/.test(path.replace(/\{[^{}/]+\}/g, ""))
  )
    return problems.report(
      "invalid-value",
      place.at("http"),
      "a path has no . or .. segment, and `{name}` only before any `?`",
      "an argument goes to the query by itself",
    );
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
  if (list && Object.keys(output).length === 0)
    problems.report(
      "missing-key",
      place.at("list").key,
      "`list` needs `output`",
      "give the fields of one item",
    );
  if (contentType !== undefined && !/^[\w.+-]+\/[\w.+-]+(?:;[ -~]*)?$/.test(contentType))
    problems.report(
      "invalid-value",
      place.at("contentType"),
      `${code(contentType)} is not a media type`,
    );
  const method = verb.toUpperCase();
  if (method === "HEAD" && Object.keys(output).length > 0)
    problems.report(
      "invalid-tool",
      place.at("output").key,
      "the reply to a HEAD request has no body, so it has no `output`",
    );
  const inputFields = resolveInputs(spec, place, problems, "any");
  const request = { api: apiName, method, path, ...(contentType !== undefined && { contentType }) };
  const parameters = resolveParameters(
    { request, api, specs: input, fields: inputFields, place },
    problems,
  );
  const outputFields = resolveOutput(spec, place, problems, "as");
  return {
    ...base,
    kind: "http",
    operation: { ...request, ...(Object.keys(parameters).length > 0 && { parameters }) },
    ...splitInputs(inputFields),
    output: outputFields && withReplyNames(outputFields, output),
    pick: spec.pick,
    list,
    writes: spec.writes ?? !safeMethods.includes(method),
    format,
  };
}

function withReplyNames(fields: SpecFields, specs: Record<string, ToolFieldSpec>): SpecFields {
  return mapFields(fields, (field, name) => {
    const { as, fields: parts = {} } = typeof specs[name] === "object" ? specs[name] : {};
    return {
      ...field,
      ...(as !== undefined && { as }),
      ...(field.fields && { fields: withReplyNames(field.fields, parts) }),
    };
  });
}
