import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { createRequire } from "node:module";
import type { Answer, SqlValue } from "../store/database.js";
import { Turns } from "../store/turns.js";
import { isObject } from "../values/json.js";
import { nativeBinding } from "./driver.js";

const program = `
const Sqlite = require(process.argv[1]);
const options = { readonly: true, nativeBinding: process.argv[2] || undefined };
let database;
process.on("disconnect", () => process.exit());
process.on("message", ({ source, text, parameters, mostRows }) => {
  try {
    if (source) database?.close();
    if (source) database = new Sqlite(source, options).defaultSafeIntegers();
    const statement = database.prepare(text).raw();
    const rows = [];
    for (const row of statement.iterate(parameters)) if (rows.push(row) === mostRows) break;
    process.send({ columns: statement.columns().map(({ name }) => name), rows });
  } catch (error) {
    process.send({ failure: error.message });
  }
});`;

export interface Reading {
  readonly text: string;
  readonly parameters: readonly unknown[];
  readonly mostRows: number;
  readonly signal: AbortSignal;
  /** The database's file, or its bytes. Nothing where the process has it as it is now. */
  readonly source: (isFresh: boolean) => Promise<string | Buffer | undefined>;
}

/**
 * Runs a spec's queries in a process of its own, on a connection that cannot write. The driver has no
 * way to interrupt a query, so that is how one is stopped, and how other calls go on meanwhile.
 */
export class Reader {
  readonly #turns = new Turns();
  #child: ChildProcess | undefined;

  read({ signal, source, ...request }: Reading): Promise<Answer> {
    return this.#turns.take(async () => {
      signal.throwIfAborted();
      const fresh = await source(!this.#child);
      const child = (this.#child ??= this.#start());
      try {
        child.send({ ...request, source: fresh });
        const [reply]: unknown[] = await once(child, "message", { signal });
        return answerOf(reply);
      } catch (error) {
        this.close();
        throw signal.aborted ? signal.reason : error;
      }
    });
  }

  close(): void {
    this.#child?.kill("SIGKILL");
    this.#child = undefined;
  }

  #start(): ChildProcess {
    const driver = createRequire(import.meta.url).resolve("better-sqlite3");
    const args = ["--input-type=commonjs", "--eval", program, driver, nativeBinding() ?? ""];
    const child = spawn(process.execPath, args, {
      stdio: ["ignore", "ignore", "inherit", "ipc"],
      serialization: "advanced",
    });
    child.on("error", () => undefined);
    return child.once("exit", () => {
      if (this.#child === child) this.#child = undefined;
      child.emit("error", new Error("The process that runs SQL has ended"));
    });
  }
}

function answerOf(reply: unknown): Answer {
  const { columns, rows, failure } = isObject(reply)
    ? reply
    : { columns: undefined, rows: undefined, failure: reply };
  if (!Array.isArray(columns) || !Array.isArray(rows)) throw new Error(String(failure));
  return { columns: columns.map(String), rows: rows.map((row: SqlValue[]) => row), changed: 0 };
}
