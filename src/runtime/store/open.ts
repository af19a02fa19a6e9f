import { resolve } from "node:path";
import { sql } from "kysely";
import { type Call, type Context, contextOf, noCall } from "../access/context.js";
import { rulebook, type Rules } from "../access/rules.js";
import { StartError } from "../common/errors.js";
import { memoryStorage } from "../engines/sqlite/storage.js";
import { projectRoot } from "../node/project-root.js";
import type { Connection, Database } from "../query/database.js";
import { Expressions } from "../query/expressions.js";
import { series } from "../text/wording.js";
import type { Table, TableOf } from "../values/table.js";
import type { OpenStore } from "./backend.js";
import { forCall } from "./for-call.js";
import type { AnyHooks, AroundCall, EntityHooks } from "./hooks.js";
import type { StoreOptions } from "./options.js";
import { checkStatements, type Statement, type Statements, statementsOn } from "./raw-sql.js";
import { referrersOf } from "./references.js";
import type { Repository } from "./repository.js";
import { SqlRepository, type Surroundings } from "./sql-repository.js";
import type { Storage } from "./storage.js";

/** A table's records, typed. The types hold because every value passes through the table's fields. */
export type Records<Store> = <Row, New, Key, Links>(
  table: TableOf<Row>,
  hooks?: NoInfer<EntityHooks<Store, Row, New>>,
) => Repository<Row, New, Key, Links>;

export interface StoreDefinition<Store> {
  /** The project root, as seen from the generated file. Paths start there. */
  readonly root: URL;
  /** The first is the default. */
  readonly storages: readonly Storage[];
  readonly tables: readonly Table[];
  readonly statements?: readonly Statement[];
  readonly store: (records: Records<Store>, statements: Statements, call: Call) => Store;
  readonly aroundCall?: AroundCall<Store> | undefined;
}

export interface OpenDatabase<Store> extends OpenStore<Store> {
  /** What `load` and `copy` work on, past the hooks. */
  readonly raw: { readonly connection: Connection; readonly tables: readonly Table[] };
}

export async function openBackend<Store>(
  options: StoreOptions,
  definition: StoreDefinition<Store>,
): Promise<OpenDatabase<Store>> {
  const root = projectRoot(definition.root);
  const storages = [...definition.storages, memoryStorage()];
  const storage = storages.find(({ type }) => (options.storage ?? type) === type);
  if (!storage) {
    const offered = [...new Set(storages.map(({ type }) => type))];
    throw new StartError(
      `This server has no storage "${options.storage}". Use ${series(offered, "or")}.`,
    );
  }
  if (options.mustLast && storage.type !== "sqlite" && storage.type !== "postgres") {
    throw new StartError(`This needs the storage sqlite or postgres, not ${storage.type}.`);
  }
  const { hooks: hasHooks = true } = options;
  const tables = definition.tables.map(({ data, ...table }) => ({
    ...table,
    data: data && { ...data, path: resolve(root, data.path) },
  }));
  const connection = await storage.open(tables, root, options);

  // The spare storage in memory need not understand SQL that was written for PostgreSQL alone.
  const isSpare = !definition.storages.includes(storage);
  // Nor does a throwaway copy of an unmanaged database have the tables that the spec leaves out.
  const isPartial = options.scratch !== undefined && tables.some(({ isUnmanaged }) => isUnmanaged);
  const statements = isSpare || isPartial ? [] : (definition.statements ?? []);
  await checkStatements(connection, statements).catch(async (error: unknown) => {
    await connection.close();
    throw error;
  });
  const referrers = new Map(
    definition.tables.map((table) => [table, referrersOf(table, definition.tables)]),
  );

  const hasAccess = definition.tables.some(({ access }) => access);
  const rulesOf = rulebook(definition.tables);
  const rulesFor = ({ caller }: Call) => (hasAccess && caller.roles ? rulesOf(caller) : undefined);

  let hasUserCode = hasHooks && definition.aroundCall !== undefined;

  function contextOn(database: Database, call: Call): Context<Store> {
    const [rules, unrestricted] = [rulesFor(call), storeOn(database, call, undefined)];
    return contextOf(call, rules ? storeOn(database, call, rules) : unrestricted, unrestricted);
  }

  function storeOn(
    database: Database,
    call: Call,
    rules: Rules | undefined,
    made = new Map<Table, SqlRepository<Store>>(),
  ): Store {
    const seen = (table: Table) => Expressions.of(table, database.dialect, rules);
    const around: Surroundings<Store> = {
      contextOn: (inner) => contextOn(inner, call),
      repositoryOn(inner, table) {
        const repositories = new Map<Table, SqlRepository<Store>>();
        storeOn(inner, call, rules, repositories);
        return repositories.get(table) ?? new SqlRepository(inner, seen(table), {}, around);
      },
      referrersOf: (table) => referrers.get(table) ?? [],
    };
    function records<Row, New, Key, Links>(
      table: TableOf<Row>,
      hooks?: EntityHooks<Store, Row, New>,
    ): Repository<Row, New, Key, Links>;
    function records(table: Table, hooks?: AnyHooks<Store>): object {
      const repository = new SqlRepository(
        database,
        seen(table),
        (hasHooks && hooks) || {},
        around,
      );
      hasUserCode ||= hasHooks && hooks !== undefined;
      made.set(table, repository);
      return repository;
    }
    return definition.store(records, statementsOn(database, call), call);
  }

  // Making a store is what shows its hooks.
  storeOn(connection, noCall, undefined);
  const withUserCode = { hasUserCode: true, mayRunSql: Boolean(definition.statements?.length) };
  const usually = hasUserCode ? withUserCode : {};

  return {
    store: storeOn(forCall(connection, noCall, usually), noCall, undefined),
    storeFor: (call) => storeOn(forCall(connection, call, usually), call, rulesFor(call)),
    unrestrictedFor: (call) => storeOn(forCall(connection, call, usually), call, undefined),
    transaction: (work, call = noCall, tool) =>
      forCall(connection, call, tool?.hasUserCode === false ? usually : withUserCode).transaction(
        (database) => {
          const { store, unrestricted } = contextOn(database, call);
          return work(store, { unrestricted, changes: database.changes });
        },
      ),
    ping: () => connection.query(sql`select 1`),
    tables: definition.tables,
    raw: { connection, tables: definition.tables },
    watch: (listener) => connection.watch(listener),
    aroundCall: hasHooks ? definition.aroundCall : undefined,
    close: () => connection.close(),
  };
}
