import { code } from "../diagnostics/diagnostic.js";
import {
  type Api,
  type Credential,
  type OAuth,
  tokenUrlProblem,
  urlProblem,
} from "../runtime/upstream/api.js";
import { isHeaderName, isHeaderValue } from "../runtime/upstream/request.js";
import { mapFields } from "../runtime/values/field.js";
import type { ApiSpec, CredentialSpec, OAuthSpec } from "../spec/api-schema.js";
import type { Spec } from "../spec/load.js";
import type { Place } from "../spec/place.js";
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
  return new Map(
    Object.entries(top.apis ?? {}).map(([name, spec]) => [
      name,
      resolveApi(name, spec, place.at("apis", name), problems),
    ]),
  );
}

function resolveApi(name: string, spec: ApiSpec, place: Place, problems: Problems): Api {
  const { url, bearer, oauth, headers, query } = spec;
  isValidName("api", name, place.key, problems);
  const error = urlProblem(literalText(url) ?? "http://unknown");
  if (error !== undefined)
    problems.reportSecret(place, `the URL of the API ${code(name)} ${error}`);
  checkCredentials(name, spec, place, problems);
  for (const [header, value] of Object.entries(headers ?? {})) {
    const message =
      headerNameError(header) ??
      (isHeaderValue(literalText(value) ?? "")
        ? undefined
        : "a header's value is ASCII on one line");
    if (message !== undefined)
      problems.report("invalid-value", place.at("headers", header).key, message);
  }
  return {
    url: settingOf(url),
    ...(bearer !== undefined && { bearer: credentialOf(bearer) }),
    ...(oauth && { oauth: oauthOf(oauth, place.at("oauth"), problems) }),
    ...(headers && { headers: mapFields(headers, credentialOf) }),
    ...(query && { query: mapFields(query, credentialOf) }),
  };
}

function checkCredentials(
  name: string,
  { bearer, oauth, headers = {} }: ApiSpec,
  place: Place,
  problems: Problems,
): void {
  const authorizations = Object.entries(headers).flatMap(([header, value]) =>
    /^authorization$/i.test(header) ? [value] : [],
  );
  const secrets = [bearer, oauth?.clientSecret, ...authorizations];
  if (secrets.some((it) => it !== undefined && literalText(it) !== undefined))
    problems.reportSecret(
      place,
      `the API ${code(name)} has its credentials written in the spec`,
      "write `{ env: NAME }`",
    );
  if (oauth && authorizations.length > 0)
    problems.report(
      "invalid-value",
      place.at("oauth").key,
      "`oauth` and `headers` both give the Authorization header",
      "keep one of them",
    );
  if (oauth && typeof bearer === "object" && !bearer.optional)
    problems.report(
      "invalid-value",
      place.at("oauth").key,
      "`oauth` would never be used, because `bearer` always has a value",
      "remove `bearer`, or give it `optional: true`",
    );
}

function oauthOf(spec: OAuthSpec, place: Place, problems: Problems): OAuth {
  const { tokenUrl, clientId, clientSecret, scopes, clientAuth, params } = spec;
  const error = tokenUrlProblem(literalText(tokenUrl) ?? "/");
  if (error !== undefined) problems.reportSecret(place, `the token URL ${error}`);
  return {
    tokenUrl: settingOf(tokenUrl),
    clientId: credentialOf(clientId),
    clientSecret: credentialOf(clientSecret),
    ...(scopes && { scopes }),
    ...(clientAuth && { clientAuth }),
    ...(params && { params: mapFields(params, (it) => settingOf(it)) }),
  };
}

function literalText(setting: CredentialSpec): string | undefined {
  return typeof setting === "string" ? setting : setting.default;
}

function credentialOf(spec: CredentialSpec): Credential {
  return typeof spec === "object" && spec.optional && spec.default === undefined
    ? { env: spec.env, optional: true }
    : settingOf(spec);
}
