import type { Client } from "@modelcontextprotocol/client";
import type { Notice } from "./protocol.js";

const maxNotices = 100;

function contentsOf(client: Client, uri: string): Promise<string | undefined> {
  return client.readResource({ uri }).then(
    ({ contents }) => JSON.stringify(contents),
    () => undefined,
  );
}

/** The user's subscriptions, which survive server restarts. */
export class Subscriptions {
  /** The newest is first. */
  notices: Notice[] = [];
  /** The last known contents of each URI. */
  readonly #lastContents = new Map<string, string | undefined>();
  readonly #changed: () => void;
  #count = 0;

  constructor(changed: () => void) {
    this.#changed = changed;
  }

  get uris(): string[] {
    return [...this.#lastContents.keys()];
  }

  async set(client: Client, uri: string, isOn: boolean): Promise<void> {
    if (isOn) {
      await client.subscribeResource({ uri });
      this.#lastContents.set(uri, await contentsOf(client, uri));
    } else {
      await client.unsubscribeResource({ uri });
      this.#lastContents.delete(uri);
    }
    this.#changed();
  }

  async handleUpdate(uri: string, client: Client | undefined): Promise<void> {
    this.#addNotice(uri, "notification");
    const contents = client && (await contentsOf(client, uri));
    if (this.#lastContents.has(uri)) this.#lastContents.set(uri, contents);
  }

  /** Subscribes again with a new server, and drops the URIs that it no longer has. */
  async moveTo(client: Client): Promise<void> {
    for (const [uri, before] of this.#lastContents) {
      await this.set(client, uri, true).catch(() => this.#lastContents.delete(uri));
      if (this.#lastContents.get(uri) !== before) this.#addNotice(uri, "reload");
    }
  }

  #addNotice(uri: string, cause: Notice["cause"]): void {
    const notice = { id: ++this.#count, time: Date.now(), uri, cause };
    this.notices = [notice, ...this.notices].slice(0, maxNotices);
    this.#changed();
  }
}
