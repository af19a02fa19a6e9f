import { type Authenticate, checkLogin } from "../access/app-login.js";
import {
  Authenticator,
  type AuthFailure,
  type AuthSuccess,
  type TokenVerifier,
} from "../access/authentication.js";
import { claimAt, rolesIn } from "../access/identity.js";
import { StartError } from "../common/errors.js";
import { log } from "../common/log.js";
import type { CallerContext } from "../server/caller-context.js";
import type { Service } from "../server/service.js";
import { joinList } from "../text/wording.js";
import { CallerRecords } from "./caller-records.js";
import { type Follow, following } from "./follow.js";
import { errorResponse } from "./responses.js";
import { missingRole } from "./step-up.js";

export const metadataPath = "/.well-known/oauth-protected-resource";

/** How often the caller of an open stream or socket is checked again. */
const recheckMs = 3000;

export interface AuthenticatedCaller<Store extends object> {
  readonly callerContext: CallerContext<Store>;
  readonly follow: Follow<Store>;
  /** Whether the caller's roles are their token's scopes, so that another token can have more. */
  readonly canStepUp?: boolean;
}

export type AuthResult<Store extends object> = AuthenticatedCaller<Store> | AuthFailure;

/** Authenticates callers for both HTTP and WebSocket. */
export class AuthGate<Store extends object> {
  readonly #service: Service<Store>;
  readonly #authenticate: Authenticate | undefined;
  readonly #authenticator: Authenticator;
  readonly #records: CallerRecords<Store> | undefined;
  /** What every caller gets if there is no login. */
  readonly #anonymous: AuthenticatedCaller<Store> | undefined;

  constructor(service: Service<Store>, authenticate?: Authenticate) {
    const { definition, backend, options } = service;
    const { auth, limits } = definition;
    const hasLogin = auth !== undefined || authenticate !== undefined;
    if (hasLogin && (options.role !== undefined || Object.keys(options.claims ?? {}).length > 0))
      throw new StartError(
        "Over HTTP, roles and claims come from the caller's token, so --role and --claim do not apply.",
      );
    this.#service = service;
    this.#authenticate = authenticate;
    this.#authenticator = new Authenticator(auth && !authenticate ? auth : {});
    this.#records = auth?.caller && new CallerRecords(auth.caller, backend, limits.timeoutMs);
    this.#anonymous = hasLogin
      ? undefined
      : { callerContext: service.local, follow: following(service.local) };
  }

  async check(authorization: string | null | undefined): Promise<AuthResult<Store>> {
    if (this.#anonymous) return this.#anonymous;
    const result = await this.#authenticator.check(authorization);
    if (!("identity" in result)) return result;
    const admit = (): Promise<AuthResult<Store>> => this.#admit(result, this.#records && admit);
    return admit();
  }

  /** Like `check`, but the application's own login is used if there is one. */
  async checkRequest(request: Request): Promise<AuthResult<Store>> {
    if (!this.#authenticate) return this.check(request.headers.get("authorization"));
    const { timeoutMs } = this.#service.definition.limits;
    const result = await checkLogin(this.#authenticate, request, timeoutMs);
    return "identity" in result ? this.#admit(result, () => this.checkRequest(request)) : result;
  }

  /** Returns the refusal of a call that a token with one more scope could make. */
  stepUp(
    { callerContext, canStepUp }: AuthenticatedCaller<Store>,
    message: unknown,
  ): AuthFailure | undefined {
    const missing = canStepUp ? missingRole(callerContext, message) : undefined;
    const tokens = this.#tokens;
    if (!missing || !tokens) return undefined;
    // A client asks for exactly these, so they include what the caller has already.
    const granted = rolesIn(claimAt(callerContext.identity.claims, tokens.rolesClaim));
    const kept = callerContext.identity.roles?.filter((role) => granted.includes(role)) ?? [];
    return {
      status: 403,
      hasToken: true,
      reason: `${missing.tool} needs the scope ${missing.role}.`,
      scopes: [...new Set([...tokens.scopes, ...kept, missing.role])],
    };
  }

  refuse({ status, reason, hasToken, scopes }: AuthFailure, url: () => URL): Response {
    if (hasToken && this.#service.options.logCalls) log.warn("A token was refused", { reason });
    const response = errorResponse(status, -32001, reason);
    if (status !== 401 && !scopes) return response;
    const resource = this.#tokens && this.#resourceAt(url());
    const scope = (scopes ?? this.#tokens?.scopes)?.join(" ");
    const error = scopes ? "insufficient_scope" : "invalid_token";
    const parameters = [
      hasToken &&
        `error="${error}", error_description="${reason.replaceAll(/["\\]|[^ -~]/g, "?")}"`,
      scope && `scope="${scope}"`,
      resource &&
        `resource_metadata="${resource.origin}${metadataPath}${resource.pathname.replace(/\/$/, "")}"`,
    ];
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
      ...(tokens.scopes.length > 0 && { scopes_supported: tokens.scopes }),
      bearer_methods_supported: ["header"],
    });
  }

  get #tokens(): TokenVerifier | undefined {
    return this.#authenticator.tokens;
  }

  /** Gives an authenticated caller their roles and claims. `check` repeats this for an open stream. */
  async #admit(
    { identity: given, expiresAt, isKey }: AuthSuccess,
    check: (() => Promise<AuthResult<Store>>) | undefined,
  ): Promise<AuthResult<Store>> {
    const service = this.#service;
    if (isKey) {
      const callerContext = service.callerContextFor(given);
      return { callerContext, follow: following(callerContext) };
    }
    const { defaultRole, rolesClaim = "" } = this.#tokens ?? {};
    const identity = this.#records
      ? await this.#records.complete(given, defaultRole !== undefined)
      : given;
    if ("reason" in identity) return identity;
    let callerContext = service.callerContextFor(identity);
    if (defaultRole !== undefined && callerContext.identity.roles?.length === 0)
      callerContext = service.callerContextFor({ ...identity, roles: [defaultRole] });
    // A role from the caller's record, or from having none, is the same under any token.
    const canStepUp = ["scope", "scp"].includes(rolesClaim) && identity.roles === given.roles;
    if (callerContext.catalog.isDenied) return this.#refusalWithoutRole(canStepUp);
    const follow = following(callerContext, expiresAt, check && { everyMs: recheckMs, check });
    return { callerContext, follow, canStepUp };
  }

  #refusalWithoutRole(canStepUp: boolean): AuthFailure {
    const { access, auth } = this.#service.definition;
    const [roles, tokens] = [access?.roles ?? [], this.#tokens];
    const source =
      auth?.caller?.role === undefined
        ? tokens
          ? `the ${tokens.rolesClaim} claim of your token`
          : "your account"
        : `the ${auth.caller.role} of your ${auth.caller.entity} record`;
    const scopes = canStepUp ? tokens?.scopes : undefined;
    return {
      status: 403,
      hasToken: true,
      reason: `You are signed in, but ${source} names no role of this server (${joinList(roles, "or")}).`,
      ...(scopes?.some((it) => roles.includes(it)) && { scopes }),
    };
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
