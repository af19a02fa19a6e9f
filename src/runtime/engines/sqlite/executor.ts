import type Sqlite from "better-sqlite3";
import { Memo } from "../../common/memo.js";
import type { Answer, SqlValue } from "../../query/database.js";

/** What to run, in a form that can be sent to another process. */
export interface Step {
  readonly text: string;
  /** Absent for a script, which may hold several statements. */
  readonly parameters?: readonly unknown[];
  /** Present for a statement from a spec. */
  readonly raw?: { readonly writes: boolean; readonly maxRows: number };
}

export const noAnswer: Answer = { columns: [], rows: [], changed: 0 };

/** Runs steps on one native connection, in the server and in its helper processes alike. */
export class Executor {
  readonly native: Sqlite.Database;
  readonly #prepared = new Memo<Sqlite.Statement<unknown[], SqlValue[]>>(500);

  constructor(native: Sqlite.Database) {
    this.native = native;
  }

  prepare(text: string): Sqlite.Statement<unknown[], SqlValue[]> {
    return this.#prepared.get(text, () => {
      const made = this.native.prepare<unknown[], SqlValue[]>(text);
      return made.reader ? made.raw() : made;
    });
  }

  run({ text, parameters, raw }: Step): Answer {
    if (!parameters) {
      this.native.exec(text);
      return noAnswer;
    }
    const prepared = this.prepare(text);
    if (raw && !raw.writes && !prepared.readonly)
      throw new Error("A read-only statement would write");
    if (!prepared.reader) return { ...noAnswer, changed: prepared.run(parameters).changes };
    if (!raw) return { columns: [], rows: prepared.all(parameters), changed: 0 };
    const rows: SqlValue[][] = [];
    for (const row of prepared.iterate(parameters)) if (rows.push(row) === raw.maxRows) break;
    const columns = prepared.columns().map(({ name }) => name);
    return { columns, rows, changed: raw.writes ? rows.length : 0 };
  }

  /** After some failures, SQLite has rolled back by itself. */
  rollBack(): void {
    if (this.native.inTransaction) this.native.exec("rollback");
  }
}
