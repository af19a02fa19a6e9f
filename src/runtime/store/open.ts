import { sql } from "kysely";
import { type Call, type Context, contextOf, anonymousCall } from "../access/context.js";
import { createRulesResolver, type Rules } from "../access/rules.js";
import type { Connection, Database, TransactionOptions } from "../query/database.js";
import { Expressions } from "../query/expressions.js";
import type { Table, TableOf } from "../values/table.js";
import type { OpenStore } from "./backend.js";
import type { RawStore } from "./bulk.js";
import { scopedToCall, type SessionClaims } from "./call-scope.js";
import { type StoreEnvironment, waiversOf } from "./environment.js";
import type { AnyHooks, AroundCall, EntityHooks } from "./hooks.js";
import type { TextQueue } from "./iterate.js";
import { type Statement, type Statements, createStatements } from "./raw-sql.js";
import type { ExtendedRepository, Repository } from "./repository.js";
import { runOnceIn } from "./requests.js";
import { createSelections, type EntitySelections } from "./selections.js";
import { SqlRepository } from "./sql-repository.js";
import { graphOf } from "./table-graph.js";

/** A table's records, typed. The types hold because every value passes through the table's fields. */
export interface Records<Store> {
  <Row, New, Key, Links, Computed, Relations>(
    table: TableOf<Row>,
    hooks?: NoInfer<EntityHooks<Store, Row, New>>,
  ): Repository<Row, New, Key, Links, Computed, Relations>;
  /** The same object, with the types of all its methods. */
  extended<Row, New, Key, Links, Computed, Relations>(
    table: TableOf<Row>,
    hooks?: NoInfer<EntityHooks<Store, Row, New>>,
  ): ExtendedRepository<Row, New, Key, Links, Computed, Relations>;
}

export interface StoreDefinition<Store> {
  readonly tables: readonly Table[];
  /** An IANA name, which decides the day of an instant. Default: UTC. */
  readonly timeZone?: string;
  /** Set if a tool computes a value. It is not needed for the tables' own expressions. */
  readonly hasExpressions?: true;
  /** Set if a tool is idempotent. */
  readonly keepsRequests?: true;
  readonly session?: SessionClaims;
  readonly statements?: readonly Statement[];
  readonly store: (
    records: Records<Store>,
    sql: Statements & EntitySelections,
    call: Call,
  ) => Store;
  readonly aroundCall?: AroundCall<Store> | undefined;
}

export interface OpenDatabase<Store> extends OpenStore<Store> {
  /** The connection and tables that `load` and `copy` use, which bypass the hooks. */
  readonly raw: RawStore;
}

/** Builds the store of a definition on an open connection. Closing the result closes the connection. */
export function createBackend<Store>(
  connection: Connection,
  definition: StoreDefinition<Store>,
  { hasHooks, createQueue }: { hasHooks: boolean; createQueue: () => TextQueue },
): OpenDatabase<Store> {
  const { timeZone = "UTC", session } = definition;
  const hooksByTable = new Map<Table, AnyHooks<Store>>();
  const hooksOf = (table: Table) => hooksByTable.get(table);
  const shared = { ...graphOf(definition.tables), hooksOf, createQueue, timeZone };

  const hasAccess = definition.tables.some(({ access }) => access);
  const rulesOf = createRulesResolver(definition.tables);
  const rulesFor = ({ caller }: Call) => (hasAccess && caller.roles ? rulesOf(caller) : undefined);

  function createContext(database: Database, call: Call): Context<Store> {
    const [rules, unrestricted] = [rulesFor(call), createStore(database, call, undefined)];
    return contextOf(call, rules ? createStore(database, call, rules) : unrestricted, unrestricted);
  }

  function createStore(database: Database, call: Call, rules: Rules | undefined): Store {
    const restricted = (table: Table) => Expressions.of(table, database.dialect, rules);
    const environment: StoreEnvironment<Store> = {
      createContext: (inner) => createContext(inner, call),
      restricted,
      ...shared,
      ...waiversOf(call),
    };
    function records<Row, New, Key, Links, Computed, Relations>(
      table: TableOf<Row>,
      hooks?: EntityHooks<Store, Row, New>,
    ): Repository<Row, New, Key, Links, Computed, Relations> &
      ExtendedRepository<Row, New, Key, Links, Computed, Relations>;
    function records(table: Table, hooks?: AnyHooks<Store>): object {
      if (hasHooks && hooks) hooksByTable.set(table, hooks);
      return new SqlRepository(database, table, environment);
    }
    records.extended = records;
    const { select } = createSelections({ database, restricted, call });
    const { query, execute } = createStatements(database, call);
    return definition.store(records, { query, execute, select }, call);
  }

  // Creating a store once reveals its hooks.
  createStore(connection, anonymousCall, undefined);
  const hasUserCode = hooksByTable.size > 0 || (hasHooks && definition.aroundCall !== undefined);
  const withUserCode = { hasUserCode: true, mayRunSql: Boolean(definition.statements?.length) };
  const defaultOptions = hasUserCode ? withUserCode : {};
  const scoped = (call: Call, options: TransactionOptions = defaultOptions) =>
    scopedToCall(connection, call, options, session);

  return {
    store: createStore(scoped(anonymousCall), anonymousCall, undefined),
    storeFor: (call) => createStore(scoped(call), call, rulesFor(call)),
    unrestrictedFor: (call) => createStore(scoped(call), call, undefined),
    transaction: (work, call = anonymousCall, tool) =>
      scoped(call, tool?.hasUserCode === false ? defaultOptions : withUserCode).transaction(
        (database) => {
          const { store, unrestricted } = createContext(database, call);
          return work(store, {
            unrestricted,
            changes: database.changes,
            runOnce: runOnceIn(database),
          });
        },
      ),
    ping: () => connection.query(sql`select 1`),
    tables: definition.tables,
    sessionClaims: session && Object.values(session),
    dropsFinalZeros: connection.dialect.dropsFinalZeros,
    raw: { connection, tables: definition.tables, timeZone },
    watch: (listener) => connection.watch(listener),
    aroundCall: hasHooks ? definition.aroundCall : undefined,
    close: () => connection.close(),
  };
}
