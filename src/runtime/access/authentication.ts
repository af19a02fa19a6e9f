import { createHash, timingSafeEqual } from "node:crypto";
import { StartError } from "../common/errors.js";
import { resolveSetting } from "../common/setting.js";
import type { Identity } from "./identity.js";

export interface AuthSuccess {
  readonly identity: Identity;
  /** When the token expires, in milliseconds since 1970. */
  readonly expiresAt?: number;
  /** A key stands for a role, not for a person. */
  readonly isKey?: true;
}

/** The reason why a request is rejected. */
export interface AuthFailure {
  readonly status: 401 | 403 | 503;
  readonly reason: string;
  /** Whether the request had a token at all. */
  readonly hasToken: boolean;
  /** A token with these scopes would be accepted. */
  readonly scopes?: readonly string[];
}

/** Verifies the tokens of one authorization server. */
export interface TokenVerifier {
  readonly issuer: string;
  /** The server's public URL, if the spec gives it. */
  readonly resource: string | undefined;
  readonly rolesClaim: string;
  /** What a client should ask for. */
  readonly scopes: readonly string[];
  /** If the roles are scopes, those that a client may ask for later. */
  readonly stepUp: readonly string[] | undefined;
  readonly defaultRole: string | undefined;
  verify(token: string): Promise<AuthSuccess | AuthFailure>;
}

/** How the record of a caller is found, and what it says about them. */
export interface CallerLookup<Store> {
  readonly entity: string;
  /** The claims that identify the record. */
  readonly by: readonly string[];
  /** The path that holds the caller's roles. */
  readonly role?: string;
  /** By claim, the path that holds it. */
  readonly claims?: Readonly<Record<string, string>>;
  readonly find: (store: Store, caller: Identity) => Promise<{ items: readonly unknown[] }>;
}

export interface Auth<Store> {
  /** The bearer keys, by role. */
  readonly keys?: { readonly [role: string]: { readonly env: string } };
  /** Reads its settings when it is called. */
  readonly jwt?: () => TokenVerifier;
  readonly caller?: CallerLookup<Store>;
}

const digestOf = (text: string) => createHash("sha256").update(text).digest();

export class Authenticator {
  readonly tokens: TokenVerifier | undefined;
  readonly #keys: readonly { readonly role: string; readonly digest: Buffer }[];

  /** Reads the secrets now, so that the server fails to start if one is missing. */
  constructor({ keys = {}, jwt }: Pick<Auth<never>, "keys" | "jwt">) {
    const variables = new Map<string, string>();
    this.#keys = Object.entries(keys).map(([role, setting]) => {
      const key = resolveSetting(setting, `the bearer key of the role ${role}`).trim();
      if (!/^[!-~]+$/.test(key))
        throw new StartError(
          `${setting.env} must hold a key: ASCII without spaces, and not empty.`,
        );
      if (variables.has(key))
        throw new StartError(
          `${variables.get(key)} and ${setting.env} hold the same key, so their roles cannot be told apart.`,
        );
      variables.set(key, setting.env);
      return { role, digest: digestOf(key) };
    });
    this.tokens = jwt?.();
  }

  async check(authorization: string | null | undefined): Promise<AuthSuccess | AuthFailure> {
    const [, token] = /^bearer +(\S+) *$/i.exec(authorization ?? "") ?? [];
    if (token === undefined)
      return {
        status: 401,
        hasToken: false,
        reason: "This server needs a bearer token in the Authorization header.",
      };
    // Digests have equal length and all are compared, so timing reveals nothing about any key.
    let digest: Buffer | undefined;
    const [key] = this.#keys.filter((it) =>
      timingSafeEqual(it.digest, (digest ??= digestOf(token))),
    );
    if (key)
      return {
        identity: { id: `key:${key.role}`, roles: [key.role], claims: { sub: `key:${key.role}` } },
        isKey: true,
      };
    return (
      this.tokens?.verify(token) ?? {
        status: 401,
        hasToken: true,
        reason: "The token is not valid.",
      }
    );
  }
}
