import { log } from "../common/log.js";
import { unlessAborted } from "../common/signals.js";
import { isObject } from "../values/json.js";
import type { AuthFailure, AuthSuccess } from "./authentication.js";
import { rolesIn } from "./identity.js";

/** A person who is signed in to the application. */
export interface SignedIn {
  readonly id: string;
  readonly roles?: readonly string[] | undefined;
  /** `sub` is the id, unless it is given here. */
  readonly claims?: Readonly<Record<string, unknown>> | undefined;
}

/** The application's own login. It must not read the request's body. */
export type Authenticate = (
  request: Request,
) => SignedIn | null | undefined | Promise<SignedIn | null | undefined>;

export async function checkLogin(
  authenticate: Authenticate,
  request: Request,
  timeoutMs: number,
): Promise<AuthSuccess | AuthFailure> {
  try {
    const signal = AbortSignal.timeout(timeoutMs);
    const given: unknown = await unlessAborted(signal, Promise.resolve(authenticate(request)));
    if (!given) return { status: 401, hasToken: false, reason: "Sign in to use this server." };
    const { id, roles = [], claims = {} } = isObject(given) ? given : {};
    if (typeof id !== "string" || id === "" || !Array.isArray(roles) || !isObject(claims))
      throw new TypeError("It must return nothing, or { id, roles, claims } with a text as id.");
    return { identity: { id, roles: rolesIn(roles), claims: { sub: id, ...claims } } };
  } catch (cause) {
    log.error("`authenticate` failed", { cause });
    return {
      status: 503,
      hasToken: false,
      reason: "The login cannot be checked now. Try again later.",
    };
  }
}
