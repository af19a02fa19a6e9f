import { afterAll, afterEach, beforeAll, beforeEach, onTestFinished, test } from "vitest";
import type { Application } from "../node/main.js";
import type { ServerDefinition } from "../server/definition.js";
import { Service } from "../server/service.js";
import type { Backend, OpenStore } from "../store/backend.js";
import type { StorageType } from "../store/options.js";
import { Caller } from "./caller.js";
import { Host, type Sdk, sdks } from "./clients.js";
import { routeTo, type TransportName, transports } from "./routes.js";
import { openScratch, postgresUrl } from "./scratch.js";
import { StandIn } from "./stand-in.js";

export interface Setup {
  readonly sdk: Sdk;
  readonly transport: TransportName;
  readonly storage: StorageType;
}

/** Each client over each transport on the default storage, and one of those on each other storage. */
export function setups(...storages: StorageType[]): (Setup & { name: string })[] {
  const usable = storages.filter((it) => it !== "postgres" || postgresUrl !== undefined);
  if (usable.length < storages.length)
    test("on PostgreSQL", ({ skip }) => skip("set MCP_TEST_POSTGRES_URL"));
  const [storage = "memory", ...others] = usable;
  const all = [
    ...transports.flatMap((transport) => sdks.map((sdk): Setup => ({ sdk, transport, storage }))),
    ...others.map((other): Setup => ({ sdk: "2.x", transport: "stdio", storage: other })),
  ];
  return all.map((it) => ({ ...it, name: `${it.sdk} client, ${it.transport}, ${it.storage}` }));
}

/** A connected client, and for each test an empty store of its own in a temporary folder. */
export class TestServer<Store extends object> extends Caller {
  readonly upstream = new StandIn();
  /** Those of the test's own client, which no role restricts. */
  readonly claims: Record<string, unknown> = {};
  readonly #definition: ServerDefinition<Store>;
  readonly #setup: Setup;
  readonly #open: (isReal: boolean) => Promise<OpenStore<Store>>;
  readonly #listeners = new Set<() => void>();
  #current: OpenStore<Store> | undefined;

  constructor(application: Application<Store>, setup: Setup) {
    const { sdk, transport, storage } = setup;
    const { tools, discovery } = application.definition;
    super(new Host(sdk), discovery && tools.map(({ listing }) => listing));
    const { auth: _auth, audit: _audit, ...definition } = application.definition;
    const { access: _access, ...unrestricted } = definition;
    [this.#definition, this.#setup] = [definition, setup];
    let standIn: string | undefined;
    this.#open = (isReal) => openScratch(application, { storage, standIn }, isReal);
    let stop: (() => Promise<void>) | undefined;
    beforeAll(async () => {
      if (tools.some(({ isUpstream }) => isUpstream)) standIn = await this.upstream.start();
      await this.#swap(false);
      const route = await routeTo(
        new Service(unrestricted, this.#forwarding(), { claims: this.claims }),
        transport,
      );
      stop = route.close;
      await this.host.connect(route);
      await this.client.listTools();
    });
    beforeEach(() => this.#swap(false));
    beforeEach(() => this.upstream.reset());
    afterEach(() => this.reset());
    afterAll(async () => {
      await this.client.close();
      await stop?.();
      this.upstream.stop();
      await this.#current?.close();
    });
  }

  /** The store behind the tools, to arrange records and to see what a tool has done. */
  get store(): Store {
    return this.#opened().store;
  }

  /** A further client on the same store, for one test, with a role and its claims. */
  async as(role: string, claims: Record<string, unknown> = {}): Promise<Caller> {
    const { tools, discovery } = this.#definition;
    const route = await routeTo(
      new Service(this.#definition, this.#forwarding(), { role, claims }),
      this.#setup.transport,
    );
    const host = await new Host(this.#setup.sdk).connect(route);
    onTestFinished(() => host.client.close().then(route.close));
    await host.client.listTools();
    return new Caller(host, discovery && tools.map(({ listing }) => listing));
  }

  /** Swaps the empty store for one with the spec's data files and the hooks. */
  loadData(): Promise<void> {
    return this.#swap(true);
  }

  async #swap(isReal: boolean): Promise<void> {
    const [previous, next] = [this.#current, await this.#open(isReal)];
    next.watch?.(() => this.#listeners.forEach((listener) => listener()));
    this.#current = next;
    await previous?.close();
  }

  #opened(): OpenStore<Store> {
    if (!this.#current) throw new Error("There is a store only while a test runs");
    return this.#current;
  }

  /** Listing makes a client compile every output schema, so one connection serves all tests. */
  #forwarding(): Backend<Store> {
    return {
      store: new Proxy(this.store, { get: (_, name) => Reflect.get(this.store, name) }),
      storeFor: (call) => this.#opened().storeFor?.(call) ?? this.store,
      transaction: (...args) => this.#opened().transaction(...args),
      aroundCall: (call, next, context) =>
        this.#opened().aroundCall?.(call, next, context) ?? next(),
      watch: (listener) => {
        this.#listeners.add(listener);
        return () => void this.#listeners.delete(listener);
      },
    };
  }
}
