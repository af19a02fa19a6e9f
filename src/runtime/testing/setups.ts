import { test } from "vitest";

/** A storage that needs a database server, and the environment variable that holds its URL. */
interface ServerStorage {
  readonly storage: string;
  readonly urlVariable: string;
}

export interface Setup {
  readonly storage: string;
  /** The tests create a schema of their own in this database, and drop it afterwards. */
  readonly database?: string;
  /** The clients and transports do not depend on the storage, so only one setup tries them all. */
  readonly triesEachClient: boolean;
}

/**
 * Returns one setup for each storage. A storage whose URL is not set is reported as a skipped test.
 */
export function setups(...storages: (string | ServerStorage)[]): Setup[] {
  const usable: Omit<Setup, "triesEachClient">[] = [];
  for (const it of storages) {
    if (typeof it === "string") {
      usable.push({ storage: it });
      continue;
    }
    const database = process.env[it.urlVariable];
    if (database) usable.push({ storage: it.storage, database });
    else test(`on ${it.storage}`, ({ skip }) => skip(`set ${it.urlVariable}`));
  }
  if (usable.length === 0) usable.push({ storage: "memory" });
  return usable.map((it, index) => ({ ...it, triesEachClient: index === 0 }));
}
