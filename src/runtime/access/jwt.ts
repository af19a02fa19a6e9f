import type { JWTVerifyGetKey } from "jose";
import { messageOf } from "../common/errors.js";
import { log } from "../common/log.js";
import { type Setting, resolveSetting } from "../common/setting.js";
import type { AuthSuccess, AuthFailure, TokenVerifier } from "./authentication.js";
import { claimAt, rolesIn } from "./identity.js";
import { discoverKeys, secureUrl } from "./issuer-keys.js";

export interface JwtSettings {
  readonly issuer: Setting;
  readonly audience: Setting;
  /** Default: the URL in the issuer's metadata. */
  readonly jwks?: Setting;
  readonly rolesClaim: string;
  readonly scopes?: readonly string[];
  readonly defaultRole?: string;
}

/** A token with an unknown key triggers a new fetch of the keys, at most this often. */
const cooldownMs = 1000;

export function jwtTokens(settings: JwtSettings): () => TokenVerifier {
  return () => {
    const issuer = resolveSetting(settings.issuer, "the tokens' issuer");
    const audience = resolveSetting(settings.audience, "the tokens' audience");
    const { jwks, rolesClaim, scopes = [], defaultRole } = settings;
    const url =
      jwks === undefined
        ? undefined
        : secureUrl(
            resolveSetting(jwks, "the URL of the issuer's keys"),
            "The URL of the issuer's keys",
          );
    if (!url) secureUrl(issuer, "An issuer whose keys are discovered");
    let keys: Promise<JWTVerifyGetKey> | undefined;

    async function openKeys(): Promise<JWTVerifyGetKey> {
      const { createRemoteJWKSet } = await import("jose");
      try {
        return createRemoteJWKSet(url ?? (await discoverKeys(issuer)), {
          cooldownDuration: cooldownMs,
        });
      } catch (error) {
        setTimeout(() => (keys = undefined), cooldownMs).unref();
        throw error;
      }
    }
    const keyFor: JWTVerifyGetKey = async (...token) => (await (keys ??= openKeys()))(...token);

    async function verify(token: string): Promise<AuthSuccess | AuthFailure> {
      const { errors, jwtVerify } = await import("jose");
      const invalid = (reason: string): AuthFailure => ({ status: 401, hasToken: true, reason });
      try {
        const { payload: claims } = await jwtVerify(token, keyFor, {
          issuer,
          audience,
          requiredClaims: ["exp"],
        });
        const subject = claims.sub ?? claims["client_id"];
        if (typeof subject !== "string" || subject === "")
          return invalid("The token names no subject.");
        const roles = rolesIn(claimAt(claims, rolesClaim));
        // A subject must not be able to impersonate the holder of a bearer key.
        const id = /^(?:key|sub):/.test(subject) ? `sub:${subject}` : subject;
        return { identity: { id, roles, claims }, expiresAt: (claims.exp ?? 0) * 1000 };
      } catch (error) {
        if (error instanceof errors.JWTExpired) return invalid("The token has expired.");
        if (error instanceof errors.JWTClaimValidationFailed)
          return invalid(`The token's ${error.claim} is not accepted.`);
        const isTokenError =
          error instanceof errors.JOSEError &&
          !["ERR_JOSE_GENERIC", "ERR_JWKS_TIMEOUT", "ERR_JWKS_INVALID"].includes(error.code);
        if (isTokenError) return invalid("The token is not valid.");
        log.error("The issuer's keys cannot be fetched", { cause: messageOf(error) });
        return {
          status: 503,
          hasToken: true,
          reason: "The token cannot be checked now. Try again later.",
        };
      }
    }

    return { issuer, audience, rolesClaim, scopes, defaultRole, verify };
  };
}
