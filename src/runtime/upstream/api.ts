import { scryptSync } from "node:crypto";
import { StartError } from "../common/errors.js";
import { proxiedFetch } from "../common/fetch.js";
import { type Setting, resolveSetting } from "../common/setting.js";
import { mapFields } from "../values/field.js";
import { type Grant, Tokens } from "./oauth.js";
import {
  isCredentialName,
  redact,
  type ReplyPart,
  type Secret,
  secretsInUrl,
} from "./redaction.js";
import { isHeaderValue } from "./request.js";

/** An optional credential is not sent while its variable is unset. */
export type Credential = Setting | { readonly env: string; readonly optional: true };

/** The client-credentials grant of OAuth 2. */
export interface OAuth {
  /** It may be relative to the API's URL. */
  readonly tokenUrl: Setting;
  readonly clientId: Credential;
  readonly clientSecret: Credential;
  readonly scopes?: readonly string[];
  readonly clientAuth?: "basic" | "body";
  readonly params?: { readonly [name: string]: Setting };
}

export interface Api {
  readonly url: Setting;
  readonly bearer?: Credential;
  /** It is used unless `bearer` has a value. */
  readonly oauth?: OAuth;
  readonly headers?: { readonly [name: string]: Credential };
  readonly query?: { readonly [name: string]: Credential };
}

/** Returns every setting of an API, each of which may name an environment variable. */
export function settingsOf({ url, bearer, oauth, headers = {}, query = {} }: Api): Credential[] {
  const { tokenUrl, clientId, clientSecret, params = {} } = oauth ?? {};
  return [
    [url, bearer, tokenUrl, clientId, clientSecret],
    ...[params, headers, query].map((it) => Object.values(it)),
  ]
    .flat()
    .filter((it) => it !== undefined);
}

/** Where a stand-in for an API issues its token, and that token. */
export const standInToken = { path: "/.stand-in/token", value: "$ACCESS_TOKEN" };

/** An API whose settings have been resolved. */
export interface Endpoint {
  readonly base: URL;
  /** The headers, by lowercase name. */
  readonly headers: Readonly<Record<string, string>>;
  readonly query: Readonly<Record<string, string>>;
  /** The query parameters that the API's configuration owns, whether or not they have a value. */
  readonly reserved: readonly string[];
  /** Removes this API's secrets from a part of a reply. */
  readonly redact: (text: string, from: ReplyPart) => string;
  readonly tokens: Tokens | undefined;
  /** Returns a key that all servers with these credentials share, or undefined if there are none. */
  readonly signingKey: () => Buffer | undefined;
  readonly fetch: typeof proxiedFetch;
}

/** With `standIn`, requests go there, and `$NAME` takes the place of each variable's value. */
export function endpointOf(name: string, api: Api, standIn?: string): Endpoint {
  const settings = new SettingReader(name, standIn);
  const { secrets } = settings;
  const token = api.bearer && settings.secret(api.bearer, "bearer token");
  const headers = Object.entries(settings.secretsIn(api.headers, "header"));
  const query = settings.secretsIn(api.query, "parameter");
  const base = baseOf(name, standIn ?? resolveSetting(api.url, `the URL of the API ${name}`));
  if (typeof api.url !== "string") secrets.push(...secretsInUrl(base));
  // A stand-in is in this process, so no proxy lies between.
  const send = standIn === undefined ? proxiedFetch : fetch;
  const grant = api.oauth && !token ? grantOf(api.oauth, base, settings) : undefined;
  const tokens = grant && new Tokens(grant, send);
  const credentials = secrets.flatMap((it) => (it.isCredential ? it.value : [])).join("\n");
  let key: Buffer | undefined;
  return {
    base,
    tokens,
    // The hash is a slow one, so that a caller cannot guess a password from what the key signed.
    signingKey: () =>
      credentials === "" ? undefined : (key ??= scryptSync(credentials, name, 32)),
    fetch: send,
    headers: {
      ...Object.fromEntries(headers.map(([header, value]) => [header.toLowerCase(), value])),
      ...(token && { authorization: `Bearer ${token}` }),
    },
    query,
    reserved: [...base.searchParams.keys(), ...Object.keys(api.query ?? {})],
    redact(text, from) {
      const issued = (tokens?.secrets ?? []).map((value) => ({ value, isCredential: true }));
      return redact(text, from, [...secrets, ...issued]);
    },
  };
}

/** Resolves the settings of one API, and collects the values that a reply must not repeat. */
class SettingReader {
  readonly secrets: Secret[] = [];
  readonly apiName: string;
  readonly standIn: string | undefined;

  constructor(apiName: string, standIn: string | undefined) {
    this.apiName = apiName;
    this.standIn = standIn;
  }

  value(setting: Credential, label: string): string | undefined {
    if (typeof setting === "string") return setting;
    if (this.standIn !== undefined) return `$${setting.env}`;
    // A secret that was pasted or read from a file often ends in a line break.
    const value = (
      "optional" in setting
        ? process.env[setting.env]
        : resolveSetting(setting, `the ${label} of the API ${this.apiName}`)
    )?.trim();
    if (value && !isHeaderValue(value))
      throw new StartError(`${setting.env} must be ASCII on one line.`);
    return value || undefined;
  }

  /** Only a value that comes from the environment counts as a secret. */
  secret(setting: Credential, label: string): string | undefined {
    const value = this.value(setting, label);
    if (value && typeof setting !== "string" && this.standIn === undefined)
      this.secrets.push({ value, isCredential: isCredentialName(label) });
    return value;
  }

  secretsIn(settings: Api["headers"], noun: "header" | "parameter"): Record<string, string> {
    return mapFields(settings ?? {}, (it, name) => this.secret(it, `${name} ${noun}`));
  }
}

/** Returns undefined if the client's optional credentials are both unset. */
function grantOf(oauth: OAuth, base: URL, settings: SettingReader): Grant | undefined {
  const { apiName: name, standIn } = settings;
  const clientId = settings.value(oauth.clientId, "client id");
  const clientSecret = settings.secret(oauth.clientSecret, "client secret");
  if (clientId === undefined && clientSecret === undefined) return undefined;
  if (clientId === undefined || clientSecret === undefined)
    throw new StartError(`The API ${name} needs both its client id and its client secret.`);
  const text = standIn
    ? standInToken.path
    : resolveSetting(oauth.tokenUrl, `the token URL of the API ${name}`);
  const problem = tokenUrlProblem(text);
  if (problem !== undefined) throw new StartError(`The token URL of the API ${name} ${problem}.`);
  return {
    tokenUrl: new URL(text, `${base.origin}${base.pathname.replace(/\/?$/, "/")}`),
    clientId,
    clientSecret,
    clientAuth: oauth.clientAuth ?? "basic",
    params: {
      ...(oauth.scopes?.length && { scope: oauth.scopes.join(" ") }),
      ...settings.secretsIn(oauth.params, "parameter"),
    },
  };
}

/** Says what is wrong with a base URL, without repeating it: it may hold a password. */
export function urlProblem(text: string): string | undefined {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (!url || !/^https?:$/.test(url.protocol))
    return "does not start with http:// or https:// and a host";
  return url.username + url.password === ""
    ? undefined
    : "holds a user or password, which belong in `bearer` or `headers`";
}

/** A token URL may also be a path, which stays at the API's origin. */
export function tokenUrlProblem(text: string): string | undefined {
  return /^(?:\/(?![/\\])|\.\.?\/)[!-~]*$/.test(text) ? undefined : urlProblem(text);
}

function baseOf(name: string, text: string): URL {
  const problem = urlProblem(text);
  if (problem !== undefined) throw new StartError(`The URL of the API ${name} ${problem}.`);
  return new URL(text);
}
