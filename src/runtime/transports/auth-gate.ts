import { Authenticator, type AuthFailure, type TokenVerifier } from "../access/authentication.js";
import { StartError } from "../common/errors.js";
import { log } from "../common/log.js";
import type { CallerContext } from "../server/caller-context.js";
import type { Service } from "../server/service.js";
import { errorResponse } from "./responses.js";

export const metadataPath = "/.well-known/oauth-protected-resource";

export interface AuthenticatedCaller<Store extends object> {
  readonly callerContext: CallerContext<Store>;
  /**
   * When the caller's token expires, in milliseconds since 1970. Open streams and sockets must
   * close then.
   */
  readonly expiresAt: number | undefined;
}

export type AuthResult<Store extends object> = AuthenticatedCaller<Store> | AuthFailure;

/** Authenticates callers for both HTTP and WebSocket. */
export class AuthGate<Store extends object> {
  readonly #service: Service<Store>;
  /** The authenticator or, if the spec has no `auth`, the context that every caller gets. */
  readonly #entry: Authenticator | AuthenticatedCaller<Store>;

  constructor(service: Service<Store>) {
    const { definition, options } = service;
    if (
      definition.auth &&
      (options.role !== undefined || Object.keys(options.claims ?? {}).length > 0)
    )
      throw new StartError(
        "Over HTTP, roles and claims come from the caller's token, so --role and --claim do not apply.",
      );
    this.#service = service;
    this.#entry = definition.auth
      ? new Authenticator(definition.auth)
      : { callerContext: service.local, expiresAt: undefined };
  }

  async check(authorization: string | null | undefined): Promise<AuthResult<Store>> {
    if ("callerContext" in this.#entry) return this.#entry;
    const result = await this.#entry.check(authorization);
    return "identity" in result
      ? {
          callerContext: this.#service.callerContextFor(result.identity),
          expiresAt: result.expiresAt,
        }
      : result;
  }

  refuse({ status, reason, hasToken }: AuthFailure, url: () => URL): Response {
    if (hasToken && this.#service.options.logCalls) log.warn("A token was refused", { reason });
    const response = errorResponse(status, -32001, reason);
    const resource = this.#tokens && this.#resourceAt(url());
    const parameters = [
      hasToken && `error="invalid_token", error_description="${reason}"`,
      resource &&
        `resource_metadata="${resource.origin}${metadataPath}${resource.pathname.replace(/\/$/, "")}"`,
    ];
    if (status === 401)
      response.headers.set(
        "www-authenticate",
        `Bearer ${parameters.filter(Boolean).join(", ") || 'realm="mcp"'}`,
      );
    return response;
  }

  /** Tells a client where to get a token. `url` is the URL of the metadata request. */
  metadata(url: URL): Response {
    const tokens = this.#tokens;
    if (!tokens) return new Response("This server has no authorization server.\n", { status: 404 });
    const own = new URL(url);
    own.pathname = url.pathname.slice(url.pathname.indexOf(metadataPath) + metadataPath.length);
    return Response.json({
      resource: /^https?:/.test(tokens.audience)
        ? tokens.audience
        : own.origin + own.pathname.replace(/\/$/, ""),
      authorization_servers: [tokens.issuer],
      bearer_methods_supported: ["header"],
    });
  }

  get #tokens(): TokenVerifier | undefined {
    return "callerContext" in this.#entry ? undefined : this.#entry.tokens;
  }

  /**
   * An audience that is a URL is the server's public URL, which the server cannot see behind a
   * proxy.
   */
  #resourceAt(requested: URL): URL {
    const audience = this.#tokens?.audience ?? "";
    return /^https?:/.test(audience) && URL.canParse(audience) ? new URL(audience) : requested;
  }
}
