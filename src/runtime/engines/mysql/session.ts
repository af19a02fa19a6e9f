import type { ConnectionOptions } from "mysql2";
import { ToolError } from "../../common/errors.js";
import { Client, type ReadOptions, type Result } from "./client.js";
import { StatementWarning } from "./errors.js";
import { checkedMarker, computingErrors, faultyWarnings } from "./failure.js";
import { type Server, serverFacts, serverOf } from "./server.js";
import { sessionSetup, type Settings } from "./settings.js";

/** MariaDB keeps the warnings of an earlier statement until one reads a table. */
const forgetWarnings = "select 1 from (select 1) as _mcpgen";

/** A connection with the server's settings. */
export class Session {
  readonly server: Server;
  isCommitting = false;
  /** Whether the database has answered since the session was last lent. */
  hasAnswered = false;
  /** False once a setting has been changed for one call only. */
  isReusable = true;
  readonly #client: Client;
  readonly #options: readonly ConnectionOptions[];
  readonly #id: string;
  #isRunning = false;
  #interruption: Promise<void> | undefined;

  static async open(options: readonly ConnectionOptions[], settings: Settings): Promise<Session> {
    const client = await Client.connect(options);
    try {
      const [id, ...facts] = await firstRow(client, `select connection_id(), ${serverFacts}`);
      const server = serverOf(facts);
      await client.run(sessionSetup(server, settings));
      return new Session(client, options, server, String(id));
    } catch (error) {
      client.destroy();
      throw error;
    }
  }

  private constructor(
    client: Client,
    options: readonly ConnectionOptions[],
    server: Server,
    id: string,
  ) {
    this.#client = client;
    this.#options = options;
    this.server = server;
    this.#id = id;
  }

  get isBroken(): boolean {
    return this.#client.isBroken || this.#interruption !== undefined;
  }

  /** Runs `main` between other statements, in one round trip. */
  async run(
    before: readonly string[],
    main: string,
    after: readonly string[] = [],
    options: ReadOptions = {},
  ): Promise<Result> {
    const isChecked = main.includes(checkedMarker);
    const first = isChecked ? [...before, forgetWarnings] : before;
    const last = isChecked ? ["show warnings", ...after] : after;
    try {
      const results = await this.runAll([...first, main, ...last], options);
      const [result, warnings] = results.slice(first.length);
      if (!result) throw new Error("The database gave no result");
      if (isChecked) refuseWarnings(warnings, faultyWarnings);
      return result;
    } catch (error) {
      if (isChecked && error instanceof Error) computingErrors.add(error);
      throw error;
    }
  }

  async runAll(statements: readonly string[], options: ReadOptions = {}): Promise<Result[]> {
    if (this.#interruption) throw new Error("The call has ended");
    // The server would close the connection.
    const { maxStatementBytes } = this.server;
    if (statements.reduce((sum, it) => sum + Buffer.byteLength(it), 0) > maxStatementBytes)
      throw new ToolError(
        "invalid_input",
        `This is too large for the database, whose max_allowed_packet is ${maxStatementBytes + 1024} bytes. Nothing was changed.`,
      );
    this.#isRunning = true;
    try {
      const results = await this.#client.run(statements, options);
      this.hasAnswered = true;
      return results;
    } finally {
      this.#isRunning = false;
    }
  }

  /** Stops the statement that is running, if any, and closes the connection, which rolls back. */
  interrupt(): Promise<void> {
    return (this.#interruption ??= (this.#isRunning ? this.#kill() : Promise.resolve())
      .catch(() => undefined)
      .finally(() => this.#client.destroy()));
  }

  close(): Promise<void> {
    return this.#isRunning || this.#interruption ? this.interrupt() : this.#client.end();
  }

  /** The server does not notice a closed connection while it computes. */
  async #kill(): Promise<void> {
    const other = await Client.connect(this.#options);
    try {
      // Behind a balancer, the same number could be another server's session.
      const { identity } = serverOf(await firstRow(other, `select ${serverFacts}`));
      if (identity === this.server.identity) await other.run([`kill ${this.#id}`]);
    } finally {
      await other.end();
    }
  }
}

async function firstRow(client: Client, select: string): Promise<unknown[]> {
  return (await client.run([select]))[0]?.rows[0] ?? [];
}

/** Throws if the result of `show warnings` has one of these numbers. */
export function refuseWarnings(warnings: Result | undefined, numbers: readonly number[]): void {
  for (const number of numbers) {
    const found = warnings?.rows.find(([, code]) => Number(code) === number);
    if (found) throw new StatementWarning(number, String(found[2]));
  }
}
