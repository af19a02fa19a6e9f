import { ToolError } from "../common/errors.js";
import { DataError, dataErrors } from "../sql/data-error.js";
import type { Table } from "../values/table.js";
import type { ComputedPrinter } from "./computed-printer.js";
import type { Connection } from "./database.js";
import type { Dialect } from "./dialect.js";

type Evaluator = typeof import("./evaluator.js");

const printers = new WeakMap<Dialect, ComputedPrinter>();
let evaluator: Evaluator | undefined;

export function hasExpressions({ computed, checks }: Table): boolean {
  return Boolean(computed ?? checks);
}

/** Prepares a connection for a spec's expressions. The compiler is large, so other servers start without it. */
export async function enableExpressions(connection: Connection, timeZone: string): Promise<void> {
  const { dialect } = connection;
  evaluator ??= await import("./evaluator.js");
  const { ComputedPrinter } = await import("./computed-printer.js");
  const spelling = await dialect.loadSpelling(dialect.unmanaged !== undefined);
  await connection.enableExpressions(timeZone);
  printers.set(dialect, new ComputedPrinter(spelling, timeZone));
}

export function loadedEvaluator(): Evaluator {
  if (!evaluator) throw new Error("No connection is prepared for expressions");
  return evaluator;
}

export function printerFor(dialect: Dialect): ComputedPrinter {
  const printer = printers.get(dialect);
  if (!printer) throw new Error("The connection is not prepared for computed fields");
  return printer;
}

/** Makes the failure of an expression the same error on every engine. */
export function explainingFaults<T>(dialect: Dialect, work: Promise<T>): Promise<T> {
  const spelling = printers.get(dialect)?.spelling;
  if (!spelling) return work;
  return work.catch((cause: unknown) => {
    const fault = cause instanceof DataError ? cause.kind : spelling.faultIn(cause);
    if (fault === undefined || fault === "memory" || fault === "unsupported") throw cause;
    const [reason] = dataErrors[fault].split(/(?<=\.) /);
    throw new ToolError("invalid_input", `A field cannot be computed for a record. ${reason}`, {
      cause,
    });
  });
}
