import { claimAt, type Identity } from "../access/identity.js";
import { CallerQuota, defaultCallsPerMinute, RateLimit } from "../access/limits.js";
import { StartError, ToolError } from "../common/errors.js";
import { Subscriptions } from "../resources/subscriptions.js";
import type { Backend } from "../store/backend.js";
import { joinList } from "../text/wording.js";
import { CallerContext } from "./caller-context.js";
import { Cancellation } from "./cancellation.js";
import type { ServerDefinition, ServerOptions } from "./definition.js";
import { roleCatalogs, type StepUp } from "./role-catalog.js";
import { Telemetry } from "./telemetry.js";

/** This is half of the server's own limit, so that one caller cannot use it all up. */
const maxSubscriptionsPerCaller = 5000;

/** The state that all connections of one server share. */
export class Service<Store extends object> {
  readonly definition: ServerDefinition<Store>;
  readonly backend: Backend<Store>;
  readonly options: ServerOptions;
  readonly subscriptions: Subscriptions;
  readonly subscriptionQuota = new CallerQuota(maxSubscriptionsPerCaller);
  readonly rateLimit: RateLimit;
  readonly telemetry: Telemetry;
  readonly #catalogs: ReturnType<typeof roleCatalogs<Store>>;
  readonly #inFlight = new Set<Promise<unknown>>();
  #local: CallerContext<Store> | undefined;

  constructor(
    definition: ServerDefinition<Store>,
    backend: Backend<Store>,
    options: ServerOptions = {},
  ) {
    if (definition.access && !(backend.storeFor && backend.transaction))
      throw new StartError(
        "A server with roles needs a backend whose `storeFor` and `transaction` act as the caller.",
      );
    this.definition = definition;
    this.backend = backend;
    this.options = options;
    this.subscriptions = new Subscriptions(backend.watch);
    this.rateLimit = new RateLimit(definition.limits.callsPerMinute ?? defaultCallsPerMinute);
    this.telemetry = new Telemetry(definition.info.name);
    this.#catalogs = roleCatalogs(definition, options, backend.tables);
    if (options.audit !== false) definition.audit?.open();
  }

  /**
   * The context of an unauthenticated caller, whose identity comes from the server's start options.
   */
  get local(): CallerContext<Store> {
    const { role, claims = {} } = this.options;
    const known = this.definition.access?.roles ?? [];
    const roles = role?.split(",").map((it) => it.trim()) ?? [];
    const unknown = roles.find((it) => !known.includes(it));
    const advice = known.length > 0 ? ` Use --role with ${joinList(known, "or")}.` : "";
    if (unknown !== undefined)
      throw new StartError(`This server has no role "${unknown}".${advice}`);
    if (known.length > 0 && roles.length === 0)
      throw new StartError(`This server needs to know the caller's role.${advice}`);
    return (this.#local ??= this.callerContextFor({ roles, claims }));
  }

  callerContextFor(
    { roles: callerRoles = [], ...identity }: Identity,
    stepUp?: StepUp,
  ): CallerContext<Store> {
    const { access } = this.definition;
    const roles = access?.roles.filter((role) => callerRoles.includes(role));
    const claims = [access?.claims, this.backend.sessionClaims].map((names) =>
      names?.map((name) => claimAt(identity.claims, name)),
    );
    const visibilityKey = JSON.stringify([roles, ...claims]);
    return new CallerContext(
      this,
      roles ? { roles, ...identity } : identity,
      visibilityKey,
      this.#catalogs(roles, stepUp),
    );
  }

  /** Stops `work` when it is cancelled or its time is up, and counts it as in flight. */
  async runWithTimeout<T>(
    onCancel: (cancel: () => void) => void,
    advice: string,
    work: (cancellation: Cancellation) => Promise<T>,
  ): Promise<T> {
    const { timeoutMs } = this.definition.limits;
    const cancellation = new Cancellation();
    const end = (reason: string) =>
      cancellation.cancel(new ToolError("unavailable", `The call ${reason}. ${advice}`));
    const timer = setTimeout(() => end(`took longer than ${timeoutMs} ms`), timeoutMs);
    onCancel(() => end("was cancelled"));
    const running = work(cancellation);
    this.#inFlight.add(running);
    try {
      return await running;
    } finally {
      clearTimeout(timer);
      this.#inFlight.delete(running);
    }
  }

  /** Settles when nothing is in flight. */
  async idle(): Promise<void> {
    while (this.#inFlight.size > 0) await Promise.allSettled(this.#inFlight);
  }
}
