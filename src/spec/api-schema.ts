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

export const apiSchema = strictObject({
  url: setting.describe("The base URL, to which the tools' paths are added."),
  bearer: option(credential, "The bearer token, as { env: NAME }."),
  headers: option(byName(credential), "Sent with every request. No argument overrides them."),
  query: option(byName(credential), "Added to every request's query, such as an API key."),
});
