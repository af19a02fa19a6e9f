import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, test } from "vitest";
import { anonymousCall } from "../access/context.js";
import { ToolError } from "../common/errors.js";
import type { Application } from "../node/main.js";
import type { Backend, OpenStore } from "../store/backend.js";
import { type Waivers, withWaivers } from "../store/environment.js";
import { Caller } from "./caller.js";
import { Host, sdks } from "./clients.js";
import { type ConnectionOptions, Connections } from "./connections.js";
import { lacksOnlyFinalZeros } from "./expectations.js";
import { ItemCaller } from "./item-caller.js";
import { surfaceOf } from "./launch.js";
import { MockUpstream } from "./mock-upstream.js";
import { transports } from "./routes.js";
import { openScratch } from "./scratch.js";
import type { Setup } from "./setups.js";

type Step = () => Promise<unknown>;

const defaultConnection: ConnectionOptions = { sdk: "2.x", transport: "stdio" };

/** Provides a connected client, and gives each test its own empty store in a temporary folder. */
export class TestServer<Store extends object> extends Caller {
  readonly upstream = new MockUpstream();
  readonly oneItem = new ItemCaller(this);
  readonly #setup: Setup;
  readonly #connections: Connections<Store>;
  readonly #open: (withDataAndHooks: boolean) => Promise<OpenStore<Store>>;
  readonly #listeners = new Set<() => void>();
  readonly #arrange: ((store: Store) => Promise<void>) | undefined;
  /** During a dry run, this is called in place of the tool. */
  #intercept: (() => Promise<never>) | undefined;
  #options = defaultConnection;
  #usuallyIgnored: readonly string[] = [];
  #hasData = false;
  #current: OpenStore<Store> | undefined;
  /** The suite whose last test is known to have left the store as it was. */
  #unchangedIn: object | undefined;

  /** `arrange` fills each new store with the records that every test needs. */
  constructor(
    application: Application<Store>,
    setup: Setup,
    arrange?: (store: Store) => Promise<void>,
  ) {
    const { tools, discovery } = application.definition;
    super(new Host(defaultConnection.sdk), discovery && tools.map(({ listing }) => listing));
    this.#setup = setup;
    this.#arrange = arrange;
    this.#connections = new Connections(application.definition, () => this.#forwardingBackend());
    const { storage, database } = setup;
    let upstreamUrl: string | undefined;
    this.#open = (withDataAndHooks) =>
      openScratch(application, { storage, database, standIn: upstreamUrl }, withDataAndHooks);
    expect.addEqualityTesters([
      (received: unknown, expected: unknown) =>
        (this.#current?.dropsFinalZeros && lacksOnlyFinalZeros(received, expected)) || undefined,
    ]);
    beforeAll(async () => {
      if (tools.some(({ isUpstream }) => isUpstream)) upstreamUrl = await this.upstream.start();
    });
    beforeEach(async ({ task }) => {
      if (this.#unchangedIn && this.#unchangedIn === task.suite) return;
      this.#unchangedIn = undefined;
      await this.startOver();
    });
    afterEach(() => this.reset());
    afterAll(async () => {
      await this.#connections.close();
      this.upstream.stop();
      await this.#current?.close();
      this.#current = undefined;
    });
  }

  /**
   * The store behind the tools, to arrange records and to see what a tool has done. It takes a new
   * record in any state, and like the tools it skips the checks that read the clock or other records.
   */
  get store(): Store {
    return this.#storeWith({ allowsAnyState: true, skipsOuterChecks: true });
  }

  /** Like `store`, but it skips no check. */
  get checkedStore(): Store {
    return this.#storeWith({ allowsAnyState: true });
  }

  /** Like `checkedStore`, but a new record must also be in an initial state. */
  get strictStore(): Store {
    return this.#currentStore().store;
  }

  #storeWith(waivers: Waivers): Store {
    const { unrestrictedFor, store } = this.#currentStore();
    return unrestrictedFor?.(withWaivers({ ...anonymousCall }, waivers)) ?? store;
  }

  /** Takes these properties out of the records in results, except after `loadData`. */
  ignore(columns: readonly string[]): void {
    this.#usuallyIgnored = columns;
  }

  /** Registers a test, and repeats it with each other pair of SDK client and transport. */
  testOnEachClient(title: string, body: Step): void {
    test(title, body);
    for (const transport of this.#setup.triesEachClient ? transports : []) {
      for (const sdk of sdks) {
        if (sdk === defaultConnection.sdk && transport === defaultConnection.transport) continue;
        test(`${title}, with a ${sdk} client over ${transport}`, async () => {
          await this.#connect({ ...this.#options, sdk, transport });
          await body();
        });
      }
    }
  }

  /** Registers a test of a field's sum, average, minimum and maximum over what `arrange` stores. */
  testMetrics(
    tool: string,
    path: string,
    expected: readonly unknown[],
    arrange: Step,
    args: Record<string, unknown> = {},
  ): void {
    test(`measures ${path}`, async () => {
      await arrange();
      expect(await this.metrics(tool, path, args)).toEqual(expected);
    });
  }

  /** Registers tests that write nothing when they pass. They share a store until one fails. */
  testWithOneStore(name: string, tests: readonly [string, Step][], arrange?: Step): void {
    describe(name, () => {
      for (const [title, body] of tests) {
        test(title, async ({ task }) => {
          const isNew = !this.#unchangedIn;
          this.#unchangedIn = undefined;
          if (isNew) await arrange?.();
          await body();
          this.#unchangedIn = task.suite;
        });
      }
    });
  }

  /** Resets to the state in which a test starts: a new store, and a caller without a role. */
  async startOver(): Promise<void> {
    await this.#replaceStore(false);
    await this.#arrange?.(this.store);
    this.upstream.reset();
    await this.#connect(defaultConnection);
  }

  /** Stops a call just before the tool would run. Returns "allowed" if it got there, or else its error code. */
  async dryRun(name: string, args: Record<string, unknown>): Promise<string | undefined> {
    let isReached = false;
    this.#intercept = () => {
      isReached = true;
      return Promise.reject(new ToolError("unavailable", "This is a dry run."));
    };
    const code = await this.codeOf(name, args).finally(() => (this.#intercept = undefined));
    return isReached ? "allowed" : code;
  }

  /** Makes the test's further calls with a role and its claims. `store` stays unrestricted. */
  actAs(role: string, claims: Record<string, unknown> = {}): Promise<void> {
    return this.#connect({ ...this.#options, role, claims });
  }

  /** Makes the test's further calls with these claims. */
  useClaims(claims: Record<string, unknown>): Promise<void> {
    return this.#connect({ ...this.#options, claims });
  }

  /** Returns what the server advertises to this caller, in the shape of `surface.json`. */
  surface(): Promise<object> {
    return surfaceOf(this.client);
  }

  /** Swaps the empty store for one with the spec's data files and the hooks. */
  loadData(): Promise<void> {
    return this.#replaceStore(true);
  }

  async #connect(options: ConnectionOptions): Promise<void> {
    this.#options = options;
    this.host = await this.#connections.get(options);
  }

  async #replaceStore(withDataAndHooks: boolean): Promise<void> {
    const [previous, next] = [this.#current, await this.#open(withDataAndHooks)];
    next.watch?.(() => this.#listeners.forEach((listener) => listener()));
    this.#current = next;
    this.#hasData = withDataAndHooks;
    this.ignored = withDataAndHooks ? [] : this.#usuallyIgnored;
    await previous?.close();
  }

  #currentStore(): OpenStore<Store> {
    if (!this.#current) throw new Error("There is a store only while a test runs");
    return this.#current;
  }

  /** A connection outlives the store of one test, so its backend forwards to the current store. */
  #forwardingBackend(): Backend<Store> {
    return {
      store: new Proxy(this.store, { get: (_, name) => Reflect.get(this.store, name) }),
      storeFor: (call) => this.#currentStore().storeFor?.(call) ?? this.store,
      unrestrictedFor: (call) => this.#currentStore().unrestrictedFor?.(call) ?? this.store,
      transaction: (work, call, tool) => {
        const waived = call && withWaivers(call, { skipsOuterChecks: !this.#hasData });
        return this.#currentStore().transaction(work, waived, tool);
      },
      aroundCall: (call, next, context) =>
        this.#intercept?.() ?? this.#currentStore().aroundCall?.(call, next, context) ?? next(),
      watch: (listener) => {
        this.#listeners.add(listener);
        return () => void this.#listeners.delete(listener);
      },
    };
  }
}
