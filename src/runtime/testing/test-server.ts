import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, afterEach, beforeAll, beforeEach } from "vitest";
import type { Application } from "../server/main.js";
import type { OpenStore, StorageType } from "../store/options.js";
import { Caller } from "./caller.js";
import { type AnyClient, connectInProcess, type Sdk, sdks } from "./clients.js";

export interface Setup {
  readonly sdk: Sdk;
  readonly storage: StorageType;
}

/** Each client on each storage. */
export function setups(...storages: StorageType[]): Setup[] {
  return storages.flatMap((storage) => sdks.map((sdk) => ({ sdk, storage })));
}

/** A connected client, and for each test an empty store of its own in a temporary folder. */
export class TestServer<Store extends object> extends Caller {
  readonly #application: Application<Store>;
  readonly #storage: StorageType;
  #client: AnyClient | undefined;
  #current: (OpenStore<Store> & { folder: string }) | undefined;

  constructor(application: Application<Store>, { sdk, storage }: Setup) {
    super();
    this.#application = application;
    this.#storage = storage;
    beforeAll(async () => {
      // Listing makes a client compile every output schema, so one connection serves all tests.
      await this.#open(false);
      const store = new Proxy(this.store, { get: (_, name) => Reflect.get(this.store, name) });
      this.#client = await connectInProcess(sdk, () => application.createServer(store));
      await this.#client.listTools();
    });
    beforeEach(() => this.#open(false));
    afterEach(() => this.#discard());
    afterAll(() => this.#client?.close());
  }

  protected get client(): AnyClient {
    if (!this.#client) throw new Error("The client is not connected");
    return this.#client;
  }

  /** The store behind the tools, to arrange records and to see what a tool has done. */
  get store(): Store {
    if (!this.#current) throw new Error("There is a store only while a test runs");
    return this.#current.store;
  }

  /** Swaps the empty store for one that is loaded from the spec's data files. */
  loadData(): Promise<void> {
    return this.#open(true);
  }

  async #open(data: boolean): Promise<void> {
    await this.#discard();
    const folder = mkdtempSync(join(tmpdir(), "mcp-contract-"));
    const options = { storage: this.#storage, database: join(folder, "test.db"), data };
    this.#current = { ...(await this.#application.openStore(options)), folder };
  }

  async #discard(): Promise<void> {
    const current = this.#current;
    this.#current = undefined;
    await current?.close();
    if (current) rmSync(current.folder, { recursive: true });
  }
}
