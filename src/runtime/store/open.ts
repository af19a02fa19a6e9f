import { existsSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { type Call, noCall } from "../context.js";
import { StartError } from "../errors.js";
import { memoryStorage } from "../sqlite/storage.js";
import { series } from "../text/wording.js";
import type { OpenStore } from "./backend.js";
import type { Database } from "./database.js";
import type { AnyHooks, AroundCall, EntityHooks } from "./hooks.js";
import type { StoreOptions } from "./options.js";
import type { Repository } from "./repository.js";
import { SqlRepository } from "./sql-repository.js";
import type { Storage } from "./storage.js";
import type { Table, TableOf } from "./table.js";

/** A table's records, typed. The types hold because every value passes through the table's fields. */
export type Records<Store> = <Row, New, Key>(
  table: TableOf<Row>,
  hooks?: NoInfer<EntityHooks<Store, Row, New>>,
) => Repository<Row, New, Key>;

export interface StoreDefinition<Store> {
  /** The project root, as seen from the generated file. Paths start there. */
  readonly root: URL;
  /** The first is the default. */
  readonly storages: readonly Storage[];
  readonly tables: readonly Table[];
  readonly store: (records: Records<Store>) => Store;
  readonly aroundCall?: AroundCall<Store> | undefined;
}

export async function openBackend<Store>(
  options: StoreOptions,
  definition: StoreDefinition<Store>,
): Promise<OpenStore<Store>> {
  const root = packageRoot(fileURLToPath(definition.root));
  const storages = [...definition.storages, memoryStorage()];
  const storage = storages.find(({ type }) => (options.storage ?? type) === type);
  if (!storage) {
    const offered = [...new Set(storages.map(({ type }) => type))];
    throw new StartError(
      `This server has no storage "${options.storage}". Use ${series(offered, "or")}.`,
    );
  }
  const { hooks: hasHooks = true } = options;
  const tables = definition.tables.map(({ data, ...table }) => ({
    ...table,
    data: data && { ...data, path: resolve(root, data.path) },
  }));
  const connection = await storage.open(tables, root, options);

  function storeOn(database: Database, call: Call): Store {
    function records<Row, New, Key>(
      table: TableOf<Row>,
      hooks?: EntityHooks<Store, Row, New>,
    ): Repository<Row, New, Key>;
    function records(table: Table, hooks: AnyHooks<Store> = {}): object {
      return new SqlRepository(database, table, hasHooks ? hooks : {}, (inner) => ({
        ...call,
        store: storeOn(inner, call),
      }));
    }
    return definition.store(records);
  }
  return {
    store: storeOn(connection, noCall),
    transaction: (work, call = noCall) =>
      connection.transaction((database) => work(storeOn(database, call)), call.signal),
    watch: (listener) => connection.watch(listener),
    aroundCall: hasHooks ? definition.aroundCall : undefined,
    close: () => connection.close(),
  };
}

/** Code that was compiled into a subfolder must still find the project's one database. */
function packageRoot(start: string): string {
  for (let folder = start; folder !== dirname(folder); folder = dirname(folder)) {
    if (existsSync(join(folder, "package.json"))) return folder;
  }
  return start;
}
