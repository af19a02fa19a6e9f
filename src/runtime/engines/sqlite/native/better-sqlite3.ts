import type Sqlite from "better-sqlite3";
import type { SqlValue } from "../../../query/database.js";
import type {
  Aggregate,
  NativeDatabase,
  NativeDriver,
  NativeStatement,
  Operand,
} from "./driver.js";

export type Library = typeof Sqlite;

/** The library is an argument, as the helper program is one text that cannot import it. */
export function driverOf(Database: Library, nativeBinding: string | undefined): NativeDriver {
  return {
    open: (source, { readonly }) =>
      databaseOf(new Database(source, { timeout: 0, readonly, nativeBinding })),
    codeOf: (error) => (error instanceof Database.SqliteError ? error.code : undefined),
    errorWith: (message, code) => new Database.SqliteError(message, code),
  };
}

function databaseOf(database: Sqlite.Database): NativeDatabase {
  database.defaultSafeIntegers();
  return {
    isReadOnly: database.readonly,
    get inTransaction() {
      return database.inTransaction;
    },
    prepare: (text) => statementOf(database.prepare(text)),
    exec: (script) => void database.exec(script),
    function: (name, options, compute) => void database.function(name, options, compute),
    aggregate<State>(
      name: string,
      { deterministic, start, step, inverse, result }: Aggregate<State>,
    ) {
      // The library's types want the state and the operands to be of one type.
      type Slot = { state: State } | Operand;
      const isState = (slot: Slot) => typeof slot === "object" && slot !== null;
      const isOperand = (slot: Slot): slot is Operand => !isState(slot);
      const applying =
        (change: typeof step) =>
        (slot: Slot, ...operands: Slot[]) => {
          if (isState(slot) && operands.every(isOperand))
            slot.state = change(slot.state, ...operands);
        };
      database.aggregate<Slot>(name, {
        deterministic,
        varargs: true,
        start: () => ({ state: start() }),
        step: applying(step),
        ...(inverse && {
          inverse: (slot, ...operands) => (applying(inverse)(slot, ...operands), slot),
        }),
        result: (slot) => (isState(slot) ? result(slot.state) : null),
      });
    },
    serialize: () => database.serialize(),
    close: () => void database.close(),
  };
}

function statementOf(statement: Sqlite.Statement<unknown[], SqlValue[]>): NativeStatement {
  if (statement.reader) statement.raw();
  return {
    isReadOnly: statement.readonly,
    returnsRows: statement.reader,
    columns: () => (statement.reader ? statement.columns().map(({ name }) => name) : []),
    all: (parameters) => statement.all(parameters),
    iterate: (parameters) => statement.iterate(parameters),
    run: (parameters) => statement.run(parameters).changes,
  };
}
