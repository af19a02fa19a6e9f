import type { JWTVerifyGetKey } from "jose";
import { messageOf, StartError } from "../common/errors.js";
import { log } from "../common/log.js";
import { type Setting, resolveSetting } from "../common/setting.js";
import type { AuthSuccess, AuthFailure, TokenVerifier } from "./authentication.js";
import { claimAt } from "./identity.js";

export interface JwtSettings {
  readonly issuer: Setting;
  readonly audience: Setting;
  readonly jwks: Setting;
  readonly rolesClaim: string;
}

/** A token with an unknown key triggers a new fetch of the keys, at most this often. */
const cooldownMs = 1000;

export function jwtTokens(settings: JwtSettings): () => TokenVerifier {
  return () => {
    const issuer = resolveSetting(settings.issuer, "the tokens' issuer");
    const audience = resolveSetting(settings.audience, "the tokens' audience");
    const url = jwksUrl(resolveSetting(settings.jwks, "the URL of the issuer's keys"));
    let keys: JWTVerifyGetKey | undefined;

    async function verify(token: string): Promise<AuthSuccess | AuthFailure> {
      const { createRemoteJWKSet, errors, jwtVerify } = await import("jose");
      const invalid = (reason: string): AuthFailure => ({ status: 401, hasToken: true, reason });
      try {
        keys ??= createRemoteJWKSet(url, { cooldownDuration: cooldownMs });
        const { payload: claims } = await jwtVerify(token, keys, {
          issuer,
          audience,
          requiredClaims: ["exp"],
        });
        const subject = claims.sub ?? claims["client_id"];
        if (typeof subject !== "string" || subject === "")
          return invalid("The token names no subject.");
        const claimedRoles = claimAt(claims, settings.rolesClaim);
        const roles = (
          typeof claimedRoles === "string" ? claimedRoles.split(" ") : [claimedRoles].flat()
        ).filter((it) => typeof it === "string");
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

    return { issuer, audience, verify };
  };
}

/**
 * Requires a secure URL, because anyone who can alter the keys in transit can impersonate any
 * caller.
 */
function jwksUrl(text: string): URL {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  // `fetch` refuses such a URL with an error that quotes it, and that would be logged.
  if (url?.username || url?.password)
    throw new StartError("The URL of the issuer's keys must not hold a user or a password.");
  if (
    url?.protocol === "https:" ||
    (url?.protocol === "http:" && /^(?:127(?:\.\d+){3}|localhost|\[::1\])$/.test(url.hostname))
  )
    return url;
  throw new StartError(
    "The URL of the issuer's keys must start with https://, unless it is on loopback.",
  );
}
