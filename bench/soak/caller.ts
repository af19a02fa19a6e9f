import { deepEqual, ok, rejects } from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StreamableHTTPClientTransport as OldTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { call, list } from "../../src/runtime/client/calls.js";
import { Host } from "../../src/runtime/testing/clients.js";
import { keys } from "./server.js";

interface Item {
  readonly id: number;
  readonly name: string;
  readonly shelf: string;
  readonly units: number;
  readonly cost?: number;
}

const maxItems = 12;

/** Works on a shelf of its own, so it knows what each reply must be. */
export class Caller {
  readonly #shelf: string;
  readonly #items: Item[] = [];
  #state: number;

  constructor(number: number) {
    this.#shelf = `shelf ${number}`;
    this.#state = (number + 1) * 104_729;
  }

  /** Connects, makes 1 to 39 calls while `mayCall` allows, and leaves. */
  async visit(url: URL, mayCall: () => boolean): Promise<void> {
    const isGuest = this.#items.length > 0 && this.#below(3) === 0;
    const headers = { authorization: `Bearer ${isGuest ? keys.guest : keys.clerk}` };
    const isOld = this.#below(2) === 0;
    const Transport = isOld ? OldTransport : StreamableHTTPClientTransport;
    const transport = new Transport(url, { requestInit: { headers } });
    const host = await new Host(isOld ? "1.x" : "2.x").connect({ transport });
    try {
      for (let left = 1 + this.#below(39); left > 0 && mayCall(); left--)
        await this.#step(host, isGuest);
      // Most clients just go, and leave their session behind.
      if (isOld && this.#below(3) === 0) await transport.terminateSession();
    } finally {
      await host.client.close();
    }
  }

  async #step(host: Host, isGuest: boolean): Promise<void> {
    const [{ client }, shelf, items] = [host, this.#shelf, this.#items];
    const seen = ({ cost, ...rest }: Item) => (isGuest ? rest : { ...rest, cost });
    const [kind, at] = [this.#below(100), this.#below(items.length)];
    const item = items[at];
    if (!item || (kind < 10 && !isGuest && items.length < maxItems)) {
      const given = { name: `crate ${this.#below(1e6)}`, shelf, units: 1, cost: this.#below(99) };
      const made = await call<Item>(client, "create_item", given);
      deepEqual(made, { id: made.id, ...given });
      items.push(made);
    } else if (kind < 17 && !isGuest && at > 0) {
      await call(client, "delete_item", { item_id: item.id });
      items.splice(at, 1);
    } else if (kind < 30) {
      // The first item is never deleted, so the watched URIs stay the same few.
      const uri = at === 0 ? `item://${item.id}` : undefined;
      if (uri) await host.subscribe(uri).then(() => client.readResource({ uri }));
      host.updates.length = 0;
      const next = (items[at] = { ...item, units: item.units + 1 });
      deepEqual(
        await call(client, "update_item", { item_id: item.id, units: next.units }),
        seen(next),
      );
      for (let waits = 0; uri && !host.updates.includes(uri); waits++)
        await sleep(20, ok(waits < 3000, `${uri} was not announced`));
    } else if (kind < 55) {
      deepEqual(await call(client, "get_item", { item_id: item.id }), seen(item));
    } else if (kind < 70) {
      deepEqual(await list(client, "search_items", { shelf }), {
        items: items.map(seen),
        total: items.length,
      });
    } else if (kind < 77) {
      const found = await list(client, "search_items", { shelf, query: "crate", limit: 3 });
      deepEqual([found.items, found.total], [items.slice(0, 3).map(seen), items.length]);
    } else if (kind < 82) {
      const found = await list<{ count: number }>(client, "aggregate_items", { shelf });
      deepEqual(
        found.items.map(({ count }) => count),
        [items.length],
      );
    } else if (kind < 94) {
      const { contents } = await client.readResource({ uri: `item://${item.id}` });
      deepEqual(JSON.parse(String(contents[0]?.["text"])), seen(item));
    } else if (kind < 97) {
      await rejects(call(client, "get_item", { item_id: -item.id }), { code: "not_found" });
    } else {
      await rejects(call(client, "get_item", { item_id: item.name }), { code: "invalid_input" });
    }
  }

  /** Seeded, so that each run makes the same choices. */
  #below(limit: number): number {
    this.#state = (this.#state * 48_271) % 2_147_483_647;
    return Math.floor((this.#state / 2_147_483_647) * limit);
  }
}
