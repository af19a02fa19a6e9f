import type { Server } from "../model/model.js";
import { variableFor } from "../runtime/node/flags.js";
import type { Api } from "../runtime/upstream/api.js";
import { mapFields } from "../runtime/values/field.js";

/** The variables that an API needs and that are not set. */
export function missingVariables({ url, bearer, headers = {}, query = {} }: Api): string[] {
  const settings = [url, bearer, ...Object.values(headers), ...Object.values(query)];
  const names = settings.flatMap((it) =>
    typeof it !== "object" || "optional" in it || it.default !== undefined ? [] : [it.env],
  );
  return [...new Set(names)].filter((name) => !process.env[name]);
}

/** A server refuses to start without them, though only the tools of that API need them. */
export function placeholdersFor({ apis }: Server): Record<string, string> {
  // It passes as a URL and as a token, and is a name that no host can have.
  const unset = "http://unset.invalid";
  return Object.fromEntries(
    [...apis.values()].flatMap(missingVariables).map((name) => [name, unset]),
  );
}

/** The user's own, less the variables that stand for the server's flags, such as `--http`. */
export function serverEnvironment({ name }: Server): Record<string, string> {
  const flags = ["http", "read-only", "toolset", "role"].map((flag) => variableFor(name, flag));
  return mapFields(process.env, (value, variable) =>
    flags.includes(variable) ? undefined : value,
  );
}
