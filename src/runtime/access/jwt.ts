import type { JWTVerifyGetKey } from "jose";
import { messageOf, StartError } from "../common/errors.js";
import { proxiedFetch } from "../common/fetch.js";
import { log } from "../common/log.js";
import { type Setting, resolveSetting } from "../common/setting.js";
import type { AuthSuccess, AuthFailure, TokenVerifier } from "./authentication.js";
import { claimAt, rolesIn } from "./identity.js";
import { discoverKeys, secureUrl } from "./issuer-keys.js";
import { rememberingVerifier } from "./verified-tokens.js";

export interface JwtSettings {
  readonly issuer: Setting;
  readonly audience: Setting;
  /** The server's public URL. Default: the audience, if that is a URL. */
  readonly resource?: Setting;
  /** Default: the URL in the issuer's metadata. */
  readonly jwks?: Setting;
  readonly rolesClaim: string;
  readonly scopes?: readonly string[];
  readonly stepUp?: readonly string[];
  readonly defaultRole?: string;
}

/** A token with an unknown key triggers a new fetch of the keys, at most this often. */
const cooldownMs = 1000;

/**
 * How far the issuer's clock may be ahead. A new token would otherwise be refused, and so would the next.
 * An expiry gets no such grace: a client then just fetches a new token.
 */
const clockToleranceSeconds = 30;

const isWebUrl = (text: string) => /^https?:\/\//.test(text) && URL.canParse(text);

function resourceOf(setting: Setting | undefined, audience: string): string | undefined {
  if (setting === undefined) return isWebUrl(audience) ? audience : undefined;
  const resource = resolveSetting(setting, "the server's public URL");
  if (isWebUrl(resource)) return resource;
  throw new StartError("`jwt.resource` must be a URL such as https://app.example.com/mcp.");
}

export function jwtTokens(settings: JwtSettings): () => TokenVerifier {
  return () => {
    const issuer = resolveSetting(settings.issuer, "the tokens' issuer");
    const audience = resolveSetting(settings.audience, "the tokens' audience");
    const resource = resourceOf(settings.resource, audience);
    const { jwks, rolesClaim, scopes = [], stepUp, defaultRole } = settings;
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
      const { createRemoteJWKSet, customFetch } = await import("jose");
      try {
        return createRemoteJWKSet(url ?? (await discoverKeys(issuer)), {
          cooldownDuration: cooldownMs,
          [customFetch]: proxiedFetch,
        });
      } catch (error) {
        setTimeout(() => (keys = undefined), cooldownMs).unref();
        throw error;
      }
    }
    const keyFor: JWTVerifyGetKey = async (...token) => (await (keys ??= openKeys()))(...token);

    const claimsOf = rememberingVerifier(keyFor, {
      issuer,
      audience,
      requiredClaims: ["exp"],
      clockTolerance: clockToleranceSeconds,
    });

    const advice: Record<string, string> = {
      iss: ` It must be ${issuer}`,
      aud: ` It must be ${audience}`,
      nbf: " The clocks of the issuer and this server differ.",
    };

    async function verify(token: string): Promise<AuthSuccess | AuthFailure> {
      const invalid = (reason: string): AuthFailure => ({ status: 401, hasToken: true, reason });
      try {
        const claims = await claimsOf(token);
        const expiresAt = (claims.exp ?? 0) * 1000;
        if (expiresAt <= Date.now()) return invalid("The token has expired.");
        const subject = claims.sub ?? claims["client_id"];
        if (typeof subject !== "string" || subject === "")
          return invalid("The token names no subject.");
        const roles = rolesIn(claimAt(claims, rolesClaim));
        // A subject must not be able to impersonate the holder of a bearer key.
        const id = /^(?:key|sub):/.test(subject) ? `sub:${subject}` : subject;
        return { identity: { id, roles, claims }, expiresAt };
      } catch (error) {
        const { errors } = await import("jose");
        if (error instanceof errors.JWTExpired) return invalid("The token has expired.");
        if (error instanceof errors.JWTClaimValidationFailed)
          return invalid(`The token's ${error.claim} is not accepted.${advice[error.claim] ?? ""}`);
        if (error instanceof errors.JWSInvalid)
          return invalid("The token is not valid. It must be a signed JWT.");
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

    return { issuer, resource, rolesClaim, scopes, stepUp, defaultRole, verify };
  };
}
