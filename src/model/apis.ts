import { code } from "../diagnostics/diagnostic.js";
import { type Api, type Credential, urlProblem } from "../runtime/upstream/api.js";
import { isHeaderName, isHeaderValue } from "../runtime/upstream/request.js";
import { mapFields } from "../runtime/values/field.js";
import type { CredentialSpec } from "../spec/api-schema.js";
import type { Spec } from "../spec/load.js";
import type { Problems } from "../spec/problems.js";
import { isValidName } from "./names.js";
import { settingOf } from "./setting.js";

/** These headers frame the request, so the HTTP client sets them. */
const framingHeaders = [
  "host",
  "connection",
  "content-length",
  "expect",
  "keep-alive",
  "transfer-encoding",
  "upgrade",
];

export function headerNameError(name: string): string | undefined {
  if (!isHeaderName(name)) return `${code(name)} is not a valid name for a header`;
  return framingHeaders.includes(name.toLowerCase())
    ? `the header ${code(name)} cannot be set`
    : undefined;
}

export function resolveApis({ top, place }: Spec, problems: Problems): Map<string, Api> {
  const apis = Object.entries(top.apis ?? {}).map(
    ([name, { url, bearer, headers, query }]): [string, Api] => {
      const here = place.at("apis", name);
      isValidName("api", name, here.key, problems);
      const error = urlProblem(literalText(url) ?? "http://unknown");
      if (error !== undefined)
        problems.reportSecret(here, `the URL of the API ${code(name)} ${error}`);
      const secrets = [
        bearer,
        ...Object.entries(headers ?? {}).flatMap(([header, it]) =>
          /^authorization$/i.test(header) ? [it] : [],
        ),
      ];
      if (secrets.some((it) => it !== undefined && literalText(it) !== undefined))
        problems.reportSecret(
          here,
          `the API ${code(name)} has its credentials written in the spec`,
          "write `{ env: NAME }`",
        );
      for (const [header, value] of Object.entries(headers ?? {})) {
        const message =
          headerNameError(header) ??
          (isHeaderValue(literalText(value) ?? "")
            ? undefined
            : "a header's value is ASCII on one line");
        if (message !== undefined)
          problems.report("invalid-value", here.at("headers", header).key, message);
      }
      return [
        name,
        {
          url: settingOf(url),
          ...(bearer !== undefined && { bearer: credentialOf(bearer) }),
          ...(headers && { headers: mapFields(headers, credentialOf) }),
          ...(query && { query: mapFields(query, credentialOf) }),
        },
      ];
    },
  );
  return new Map(apis);
}

function literalText(setting: CredentialSpec): string | undefined {
  return typeof setting === "string" ? setting : setting.default;
}

function credentialOf(spec: CredentialSpec): Credential {
  return typeof spec === "object" && spec.optional && spec.default === undefined
    ? { env: spec.env, optional: true }
    : settingOf(spec);
}
