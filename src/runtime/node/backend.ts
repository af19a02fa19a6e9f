import { resolve } from "node:path";
import { fallbackStorage } from "../engines/fallback.js";
import { checkComputedFields } from "../query/computed-check.js";
import { enableExpressions, hasExpressions } from "../query/computed.js";
import type { Connection } from "../query/database.js";
import { createBackend, type OpenDatabase, type StoreDefinition } from "../store/open.js";
import type { StoreOptions } from "../store/options.js";
import { requirePolicies } from "../store/policies.js";
import { checkStatements } from "../store/raw-sql.js";
import { createRequestTable } from "../store/requests.js";
import { chooseStorage, type Storage } from "../store/storage.js";
import { projectRoot } from "./project-root.js";
import { Spool } from "./spool.js";

/** Where a server can keep its records. */
export interface StorageConfig {
  /** The project root, as seen from the generated file. Paths are relative to it. */
  readonly root: URL;
  /** The available storages. The first is the default. */
  readonly storages: readonly Storage[];
}

/** Returns the storage of that type, or the default one if no type is given. */
export function storageOf({ storages }: StorageConfig, type: string | undefined): Storage {
  return chooseStorage([...storages, fallbackStorage], type);
}

export async function openBackend<Store>(
  options: StoreOptions,
  definition: StorageConfig & StoreDefinition<Store>,
): Promise<OpenDatabase<Store>> {
  const root = projectRoot(definition.root);
  const storage = storageOf(definition, options.storage);
  const tables = definition.tables.map(({ data, ...table }) => ({
    ...table,
    data: data && { ...data, path: resolve(root, data.path) },
  }));
  const enable = (it: Connection) => enableExpressions(it, definition.timeZone ?? "UTC");
  const connection = await storage.open(tables, root, {
    ...options,
    prepareForRules: async (it) => (tables.some(({ checks }) => checks) ? enable(it) : undefined),
  });

  // The fallback need not understand SQL that was written for another engine.
  const isFallback = storage === fallbackStorage;
  // A throwaway copy of an unmanaged database lacks the tables that the spec leaves out.
  const isPartial = options.scratch !== undefined && tables.some(({ isUnmanaged }) => isUnmanaged);
  try {
    if (definition.session && !options.isMaintenance) await requirePolicies(connection, tables);
    if (!isFallback && !isPartial) await checkStatements(connection, definition.statements ?? []);
    if (definition.hasExpressions ?? tables.some(hasExpressions)) await enable(connection);
    for (const table of tables) checkComputedFields(connection, table);
    if (definition.keepsRequests) await createRequestTable(connection);
  } catch (error) {
    await connection.close();
    throw error;
  }
  return createBackend(connection, definition, {
    hasHooks: options.hooks ?? true,
    createQueue: () => new Spool(),
  });
}
