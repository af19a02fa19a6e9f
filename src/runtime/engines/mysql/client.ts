import mysql, { type ConnectionOptions, type FieldPacket } from "mysql2";
import type { RawSqlResult, SqlValue } from "../../query/database.js";
import { charsIn } from "../../query/limits.js";
import { parserOf } from "./wire-values.js";

export interface Result extends RawSqlResult {
  /** The first key that an insert generated, or 0. */
  readonly insertId: bigint;
  readonly warnings: number;
}

/** Rows past these limits are read, but not kept. */
export interface ReadOptions {
  readonly maxRows?: number;
  readonly maxChars?: number;
  /** The offset of the session's time zone, in seconds. */
  readonly offset?: number;
}

const driverOptions: ConnectionOptions = {
  multipleStatements: true,
  rowsAsArray: true,
  typeCast: false,
  supportBigNumbers: true,
  // Compiling a parser for each shape of result would cost more than it saves on bytes.
  disableEval: true,
  charset: "utf8mb4_general_ci",
  connectTimeout: 5000,
  enableKeepAlive: true,
  // The server may not ask for this machine's files.
  flags: ["-LOCAL_FILES"],
};

/** One connection to the server. */
export class Client {
  readonly #connection: mysql.Connection;
  #failure: Error | undefined;
  #onFailure: ((error: Error) => void) | undefined;

  /** Tries the next options only if the server has no TLS. */
  static async connect([options, ...others]: readonly ConnectionOptions[]): Promise<Client> {
    const client = new Client(mysql.createConnection({ ...options, ...driverOptions }));
    try {
      await new Promise<void>((resolve, reject) =>
        client.#connection.connect((error) => (error ? reject(error) : resolve())),
      );
      return client;
    } catch (error) {
      client.destroy();
      const lacksTls =
        error instanceof Error && "code" in error && error.code === "HANDSHAKE_NO_SSL_SUPPORT";
      if (lacksTls && others.length > 0) return Client.connect(others);
      throw error;
    }
  }

  private constructor(connection: mysql.Connection) {
    this.#connection = connection;
    connection.on("error", (error: Error) => this.#fail(error));
  }

  get isBroken(): boolean {
    return this.#failure !== undefined;
  }

  /** Runs statements in one round trip, up to the first that fails. */
  run(statements: readonly string[], options: ReadOptions = {}): Promise<Result[]> {
    const { maxRows = Infinity, maxChars = Infinity, offset = 0 } = options;
    const results: { -readonly [Key in keyof Result]: Result[Key] }[] = [];
    let [parsers, chars]: [ReturnType<typeof parserOf>[], number] = [[], 0];
    const start = (fields: FieldPacket[] = []) => {
      [parsers, chars] = [fields.map((it) => parserOf(it, offset)), 0];
      const columns = fields.map(({ name }) => name);
      results.push({ columns, rows: [], changed: 0, insertId: 0n, warnings: 0 });
    };
    const add = (packet: (Buffer | null)[] | mysql.ResultSetHeader) => {
      const result = results.at(-1);
      if (!result) return;
      if (!Array.isArray(packet)) {
        const { affectedRows: changed, insertId, warningStatus: warnings } = packet;
        Object.assign(result, { changed, insertId: BigInt(insertId), warnings });
      } else if (chars > maxChars) result.isCut = true;
      else if (result.rows.length < maxRows) {
        const row = packet.map((it, at): SqlValue => it && (parsers[at]?.(it) ?? null));
        if (maxChars < Infinity) chars += charsIn(row);
        result.rows.push(row);
      }
    };
    return new Promise<Result[]>((resolve, reject) => {
      if (this.#failure) return reject(this.#failure);
      this.#onFailure = reject;
      this.#connection
        .query(statements.join("\n;"))
        .on("fields", start)
        .on("result", add)
        .on("error", reject)
        .on("end", () => resolve(results));
    });
  }

  /** Sends the quit command first, because the server logs a connection that just breaks off. */
  end(): Promise<void> {
    if (this.#failure) return Promise.resolve();
    return new Promise((resolve) => this.#connection.end(() => resolve()));
  }

  destroy(): void {
    this.#fail(Object.assign(new Error("The connection was closed"), { fatal: true }));
  }

  #fail(error: Error): void {
    this.#failure ??= error;
    this.#connection.destroy();
    this.#onFailure?.(error);
  }
}
