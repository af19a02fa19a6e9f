import type { JWTPayload, JWTVerifyGetKey, JWTVerifyOptions } from "jose";

const maxTokens = 1000;

interface Verified {
  /** What the key was looked up by. */
  readonly lookup: Parameters<JWTVerifyGetKey>;
  readonly key: unknown;
  /** The claims as JSON, so that no call can change those of another. */
  readonly claims: string;
}

/**
 * Returns a function that gives the claims of a valid token, or throws. A client sends the same
 * token with every call, and its signature costs more than the call. So the signature is checked
 * again only if the issuer's keys have been fetched anew. The caller must check the expiry.
 */
export function rememberingVerifier(
  keyFor: JWTVerifyGetKey,
  options: JWTVerifyOptions,
): (token: string) => Promise<JWTPayload> {
  const verified = new Map<string, Verified>();
  return async (token) => {
    const known = verified.get(token);
    if (known && (await keyFor(...known.lookup)) === known.key) return JSON.parse(known.claims);
    const { jwtVerify } = await import("jose");
    let used: Omit<Verified, "claims"> | undefined;
    const recordingKey: JWTVerifyGetKey = async (...lookup) => {
      const key = await keyFor(...lookup);
      used = { lookup, key };
      return key;
    };
    const { payload } = await jwtVerify(token, recordingKey, options);
    if (verified.size >= maxTokens) verified.clear();
    if (used) verified.set(token, { ...used, claims: JSON.stringify(payload) });
    return payload;
  };
}
