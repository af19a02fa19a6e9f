import { Authenticator } from "../access/authentication.js";
import { StartError } from "../errors.js";
import { log } from "../log.js";
import type { Seat } from "../server/seat.js";
import type { Service } from "../server/service.js";
import { errorResponse } from "./responses.js";

export const metadataPath = "/.well-known/oauth-protected-resource";

export interface Admitted<Store extends object> {
  readonly seat: Seat<Store>;
  /** When the caller's token expires, in milliseconds since 1970. What stays open must end then. */
  readonly expiresAt: number | undefined;
}

/** Finds out who is calling, for HTTP and WebSocket alike. */
export class Gate<Store extends object> {
  readonly #service: Service<Store>;
  readonly #authenticator: Authenticator | undefined;
  /** Every caller's, where the spec has no `auth`. */
  readonly #anonymous: Seat<Store> | undefined;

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
    this.#authenticator = definition.auth && new Authenticator(definition.auth);
    this.#anonymous = definition.auth ? undefined : service.local;
  }

  /** The caller, or the response that refuses them. */
  async admit(
    authorization: string | null | undefined,
    url: () => URL,
  ): Promise<Admitted<Store> | Response> {
    if (this.#anonymous) return { seat: this.#anonymous, expiresAt: undefined };
    const result = await this.#authenticator?.check(authorization);
    if (result && "identity" in result)
      return { seat: this.#service.seatFor(result.identity), expiresAt: result.expiresAt };
    const { status = 401, reason = "", hasToken = false } = result ?? {};
    if (hasToken && this.#service.options.logCalls) log.warn("A token was refused", { reason });
    const response = errorResponse(status, -32001, reason);
    const resource = this.#authenticator?.tokens && this.#resourceAt(url());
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

  /** Nothing for a caller whom `admit` refuses. */
  async seatOf(authorization: string | undefined): Promise<Seat<Store> | undefined> {
    const result = await this.#authenticator?.check(authorization);
    return result && "identity" in result
      ? this.#service.seatFor(result.identity)
      : this.#anonymous;
  }

  /** Tells a client where to get a token. `url` is that of the metadata. */
  metadata(url: URL): Response {
    const tokens = this.#authenticator?.tokens;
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

  /** An audience that is a URL is the server's public one, which a proxy hides from it. */
  #resourceAt(requested: URL): URL {
    const audience = this.#authenticator?.tokens?.audience ?? "";
    return /^https?:/.test(audience) && URL.canParse(audience) ? new URL(audience) : requested;
  }
}
