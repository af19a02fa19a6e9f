import type { ServerDefinition } from "../server/definition.js";
import { Service } from "../server/service.js";
import type { Backend } from "../store/backend.js";
import { Host, type Sdk } from "./clients.js";
import { routeTo, type TransportName } from "./routes.js";

/** How a test reaches the server, and as whom. Without a role, no access rule applies. */
export interface ConnectionOptions {
  readonly sdk: Sdk;
  readonly transport: TransportName;
  readonly role?: string;
  readonly claims?: Readonly<Record<string, unknown>>;
}

/** Keeps each connection open, because a new client must compile every output schema again. */
export class Connections<Store extends object> {
  readonly #definition: ServerDefinition<Store>;
  readonly #backend: () => Backend<Store>;
  readonly #hosts = new Map<string, Host>();
  readonly #closers: (() => Promise<void>)[] = [];

  constructor(definition: ServerDefinition<Store>, backend: () => Backend<Store>) {
    const { auth: _auth, audit: _audit, ...rest } = definition;
    // Many tests share a connection, and together they could exceed the spec's rate limit.
    const { callsPerMinute: _rate, ...limits } = definition.limits;
    this.#definition = { ...rest, limits };
    this.#backend = backend;
  }

  async get({ sdk, transport, role, claims = {} }: ConnectionOptions): Promise<Host> {
    const key = JSON.stringify([sdk, transport, role, claims]);
    const known = this.#hosts.get(key);
    if (known) return known;
    const { access: _access, ...unrestricted } = this.#definition;
    const service =
      role === undefined
        ? new Service(unrestricted, this.#backend(), { claims })
        : new Service(this.#definition, this.#backend(), { role, claims });
    const route = await routeTo(service, transport);
    const host = new Host(sdk);
    this.#closers.push(() => host.client.close().finally(route.close));
    await host.connect(route);
    await host.client.listTools();
    this.#hosts.set(key, host);
    return host;
  }

  async close(): Promise<void> {
    for (const close of this.#closers.splice(0)) await close();
  }
}
