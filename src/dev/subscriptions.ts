import type { Client } from "@modelcontextprotocol/client";
import type { Notice } from "./protocol.js";

const maxNotices = 100;

function contentsOf(client: Client, uri: string): Promise<string | undefined> {
  return client.readResource({ uri }).then(
    ({ contents }) => JSON.stringify(contents),
    () => undefined,
  );
}

/** What the person has subscribed to. It outlasts each server. */
export class Subscriptions {
  /** The newest is first. */
  notices: Notice[] = [];
  /** By URI, the contents that were last seen. */
  readonly #seen = new Map<string, string | undefined>();
  readonly #changed: () => void;
  #count = 0;

  constructor(changed: () => void) {
    this.#changed = changed;
  }

  get uris(): string[] {
    return [...this.#seen.keys()];
  }

  async set(client: Client, uri: string, isOn: boolean): Promise<void> {
    if (isOn) {
      await client.subscribeResource({ uri });
      this.#seen.set(uri, await contentsOf(client, uri));
    } else {
      await client.unsubscribeResource({ uri });
      this.#seen.delete(uri);
    }
    this.#changed();
  }

  async notified(uri: string, client: Client | undefined): Promise<void> {
    this.#notice(uri, "notification");
    const contents = client && (await contentsOf(client, uri));
    if (this.#seen.has(uri)) this.#seen.set(uri, contents);
  }

  /** Subscribes again with a new server, and drops the URIs that it no longer has. */
  async moveTo(client: Client): Promise<void> {
    for (const [uri, before] of this.#seen) {
      await this.set(client, uri, true).catch(() => this.#seen.delete(uri));
      if (this.#seen.get(uri) !== before) this.#notice(uri, "reload");
    }
  }

  #notice(uri: string, cause: Notice["cause"]): void {
    const notice = { id: ++this.#count, time: Date.now(), uri, cause };
    this.notices = [notice, ...this.notices].slice(0, maxNotices);
    this.#changed();
  }
}
