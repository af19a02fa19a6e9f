import { setTimeout as sleep } from "node:timers/promises";
import { sql } from "kysely";
import { ToolError } from "../common/errors.js";
import type { HasSignal } from "../common/signals.js";
import type {
  CallerSettings,
  RawSqlResult,
  RawSqlRequest,
  Connection,
  Database,
  Sql,
  SqlValue,
  Transaction,
  TransactionOptions,
} from "../query/database.js";
import type { Dialect } from "../query/dialect.js";
import { additionsTable } from "./additions.js";
import { type Migration, tableNames } from "./migrations.js";

// Another server may migrate the database while this one runs. A write checks the applied
// migrations inside its own transaction, which no migration can overtake. A read checks afterwards,
// and the result is valid for `leaseMs`. A migration that is incompatible with older servers first
// stops new leases, and then waits that long before it commits.

const leaseMs = 50;

/** Call it once no server can get a new lease. It resolves when all leases have run out. */
export function waitForLeases(): Promise<void> {
  return sleep(leaseMs + 5);
}

const latest = sql`select count(*), max(name) from _mcpgen_migrations`;

/** Answers `unavailable` while the database has a schema that this server cannot serve. */
export class SchemaGuard implements Connection {
  readonly #inner: Connection;
  readonly #knownMigrations: readonly string[];
  readonly #isMigrating: () => boolean;
  /** The last history that was found to be servable, as `latest` gives it. */
  #accepted = "";
  #leaseEnd = 0;

  /** Without `isMigrating`, a migration stops new leases by locking the table of migrations. */
  constructor(inner: Connection, migrations: readonly Migration[], isMigrating = () => false) {
    this.#inner = inner;
    this.#knownMigrations = migrations.map(({ name }) => name);
    this.#isMigrating = isMigrating;
  }

  get dialect(): Dialect {
    return this.#inner.dialect;
  }

  query(statement: Sql, call?: HasSignal, settings?: CallerSettings): Promise<SqlValue[][]> {
    return this.#inner
      .query(statement, call, settings)
      .then(this.#checkAfterRead, this.#checkAfterFailure);
  }

  rawSql(request: RawSqlRequest): Promise<RawSqlResult> {
    return this.#inner.rawSql(request).then(this.#checkAfterRead, this.#checkAfterFailure);
  }

  transaction<T>(
    work: (transaction: Transaction) => Promise<T>,
    options?: TransactionOptions,
  ): Promise<T> {
    return this.#inner.transaction(async (transaction) => {
      await this.#check(transaction);
      return work(transaction);
    }, options);
  }

  script(text: string): Promise<void> {
    return this.#inner.script(text);
  }

  describe(statement: Sql, writes: boolean): Promise<readonly string[] | undefined> {
    return this.#inner.describe(statement, writes);
  }

  watch(listener: () => void): () => void {
    return this.#inner.watch(listener);
  }

  enableExpressions(timeZone: string): void | Promise<void> {
    return this.#inner.enableExpressions(timeZone);
  }

  close(): Promise<void> {
    return this.#inner.close();
  }

  readonly #checkAfterRead = <T>(result: T): T | Promise<T> =>
    performance.now() < this.#leaseEnd ? result : this.#renew().then(() => result);

  /** A missing column fails the statement, and the newer schema is then the better error to report. */
  readonly #checkAfterFailure = async (error: unknown): Promise<never> => {
    if (!(error instanceof ToolError && error.code === "unavailable"))
      await this.#checkAfterRead(undefined);
    throw error;
  };

  async #renew(): Promise<void> {
    const [start, isMigrating] = [performance.now(), this.#isMigrating()];
    await this.#check(this.#inner);
    if (!isMigrating) this.#leaseEnd = start + leaseMs;
  }

  async #check(database: Database): Promise<void> {
    const history = String(await database.query(latest));
    if (history === this.#accepted) return;
    const names = async (table: string) =>
      (await database.query(sql`select name from ${sql.id(table)}`)).map(([name]) => String(name));
    const applied = await names("_mcpgen_migrations");
    const newer = applied.filter((name) => !this.#knownMigrations.includes(name));
    const hasAdditions = newer.length > 0 && (await tableNames(database)).has(additionsTable);
    const additions = hasAdditions ? await names(additionsTable) : [];
    if (
      applied.length - newer.length < this.#knownMigrations.length ||
      newer.some((name) => !additions.includes(name))
    ) {
      throw new ToolError(
        "unavailable",
        "The database has been migrated to a schema that this server cannot serve. Nothing was changed; retry once the server is restarted in the matching version.",
      );
    }
    this.#accepted = history;
  }
}
