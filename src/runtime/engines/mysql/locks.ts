import { createHash } from "node:crypto";

// A named lock is exclusive, and belongs to a session and not to its transaction. So a lock that
// writers share is a row of slots: a writer takes any one, and whoever excludes the writers takes all.

const slotCount = 16;

export const releaseLocks = "do release_all_locks()";

/** The names are the same for all databases of a server, and may have 64 characters. */
function nameIn(database: string, name: string): string {
  return `'mcpgen ${createHash("sha256").update(`${database}\0${name}`).digest("hex").slice(0, 40)}'`;
}

const waitFor = (name: string) => `get_lock(${name}, @@lock_wait_timeout)`;

/** Starts a statement that selects whether it got its locks. */
export const lockingStart = "select /* lock */ ";

/** The statements that take the locks of one database. */
export class Locks {
  readonly #database: string;
  readonly #slots: readonly string[];

  constructor(database: string) {
    this.#database = database;
    this.#slots = Array.from({ length: slotCount }, (_, at) => nameIn(database, `writes ${at}`));
  }

  named(name: string): string {
    return lockingStart + waitFor(nameIn(this.#database, name));
  }

  get shared(): string {
    const tries = this.#slots.map((it) => `when get_lock(${it}, 0) then 1`);
    const last = this.#slots[Math.floor(Math.random() * slotCount)] ?? "";
    return `${lockingStart}case ${tries.join(" ")} else ${waitFor(last)} end`;
  }

  get exclusive(): string {
    const tries = this.#slots.map((it) => `when ${waitFor(it)} is not true then 0`);
    return `${lockingStart}case ${tries.join(" ")} else 1 end`;
  }
}
