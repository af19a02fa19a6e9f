import { z } from "zod";
import { byName, strictObject, option, setting, text } from "./schema-helpers.js";

const credential = z.union(
  [
    text,
    strictObject({
      env: text.describe("The environment variable, read when the server starts."),
      default: option(text, "Used when the variable is not set."),
      optional: option(z.boolean(), "While the variable is not set, the value is not sent."),
    }),
  ],
  "a string, or { env: NAME }",
);

export type CredentialSpec = z.infer<typeof credential>;

const oauthSchema = strictObject({
  tokenUrl: setting.describe("Where tokens are issued. A path is relative to the API's URL."),
  clientId: credential.describe("The client's id."),
  clientSecret: credential.describe("The client's secret, as { env: NAME }."),
  scopes: option(z.array(text), "The scopes to ask for."),
  clientAuth: option(
    z.enum(["basic", "body"]),
    "How the id and the secret are sent. Default: basic, in the Authorization header.",
  ),
  params: option(byName(setting), "More parameters of the token request, such as `audience`."),
});

export type OAuthSpec = z.infer<typeof oauthSchema>;

export const apiSchema = strictObject({
  url: setting.describe("The base URL, to which the tools' paths are added."),
  bearer: option(credential, "The bearer token, as { env: NAME }."),
  oauth: option(
    oauthSchema,
    "Fetches and renews a client-credentials token, unless `bearer` has a value.",
  ),
  headers: option(byName(credential), "Sent with every request. No argument overrides them."),
  query: option(byName(credential), "Added to every request's query, such as an API key."),
});

export type ApiSpec = z.infer<typeof apiSchema>;
