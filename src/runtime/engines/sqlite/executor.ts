import { Memo } from "../../common/memo.js";
import type { RawSqlResult, SqlValue } from "../../query/database.js";
import { charsIn, maxResultChars } from "../../query/limits.js";
import type { NativeDatabase, NativeStatement } from "./native/driver.js";

/** What to run, in a form that can be sent to another process. */
export interface Step {
  readonly text: string;
  /** Absent for a script, which may hold several statements. */
  readonly parameters?: readonly unknown[];
  /** Present for a statement from a spec. */
  readonly raw?: {
    readonly writes: boolean;
    readonly maxRows: number;
    readonly isSimple?: boolean | undefined;
  };
  /** Present for a statement from the query compiler. */
  readonly timeZone?: string | undefined;
}

export const emptyResult: RawSqlResult = { columns: [], rows: [], changed: 0 };

/** Runs steps on one native connection, in the server and in its helper processes alike. */
export class Executor {
  readonly native: NativeDatabase;
  /** The start of each call that can take very long for one row, as a statement writes it. */
  slowCalls: readonly string[] = [];
  readonly #prepared = new Memo<NativeStatement>(500);

  constructor(native: NativeDatabase) {
    this.native = native;
  }

  prepare(text: string): NativeStatement {
    return this.#prepared.get(text, () => this.native.prepare(text));
  }

  run({ text, parameters, raw, timeZone }: Step): RawSqlResult {
    if (!parameters) {
      this.native.exec(text);
      return emptyResult;
    }
    const prepared = this.prepare(text);
    if (raw && !raw.writes && !prepared.isReadOnly)
      throw new Error("A read-only statement would write");
    if (!prepared.returnsRows) return { ...emptyResult, changed: prepared.run(parameters) };
    if (!raw) return { columns: [], rows: prepared.all(parameters), changed: 0 };
    const rows: SqlValue[][] = [];
    let charsLeft = timeZone === undefined ? Infinity : maxResultChars;
    for (const row of prepared.iterate(parameters)) {
      if (charsLeft < 0) return { ...emptyResult, rows, isCut: true };
      charsLeft -= charsIn(row);
      if (rows.push(row) === raw.maxRows) break;
    }
    return { columns: prepared.columns(), rows, changed: raw.writes ? rows.length : 0 };
  }

  /** After some failures, SQLite has rolled back by itself. */
  rollBack(): void {
    if (this.native.inTransaction) this.native.exec("rollback");
  }
}
