import { code } from "../diagnostics/diagnostic.js";
import { mapFields } from "../runtime/values/field.js";
import type { Spec } from "../spec/load.js";
import type { Problems } from "../spec/problems.js";
import type { Auth } from "./model.js";
import { isValidName } from "./names.js";
import { settingOf } from "./setting.js";

export function resolveAuth({ top: { auth }, place }: Spec, problems: Problems): Auth | undefined {
  if (!auth) return undefined;
  const { jwt } = auth;
  const keys = mapFields(auth.keys ?? {}, (key, role) => {
    isValidName("role", role, place.at("auth", "keys", role).key, problems);
    if (typeof key !== "string") return key;

    const message = `the key of the role ${code(role)} is written in the spec`;
    return problems.reportSecret(place, message, "write `{ env: NAME }`");
  });
  if (!jwt && Object.keys(auth.keys ?? {}).length === 0)
    problems.report(
      "missing-key",
      place.at("auth").key,
      "`auth` has no way to authenticate a caller",
      "give it `keys` or `jwt`",
    );
  return {
    keys: auth.keys && keys,
    jwt: jwt && {
      issuer: settingOf(jwt.issuer),
      audience: settingOf(jwt.audience),
      jwks: settingOf(jwt.jwks),
      rolesClaim: jwt.rolesClaim ?? "roles",
    },
  };
}
