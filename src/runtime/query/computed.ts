import { ToolError } from "../common/errors.js";
import { DataError, dataErrors } from "../sql/data-error.js";
import type { Table } from "../values/table.js";
import type { ComputedPrinter } from "./computed-printer.js";
import type { Connection } from "./database.js";
import type { Dialect } from "./dialect.js";

const printers = new WeakMap<Dialect, ComputedPrinter>();

/** Prepares a connection for computed fields. The compiler is large, so other servers start without it. */
export async function enableComputedFields(
  connection: Connection,
  tables: readonly Table[],
  timeZone: string,
): Promise<void> {
  if (!tables.some(({ computed }) => computed)) return;
  const { dialect } = connection;
  const { ComputedPrinter } = await import("./computed-printer.js");
  const spelling = await dialect.loadSpelling(dialect.unmanaged !== undefined);
  await connection.enableExpressions(timeZone);
  printers.set(dialect, new ComputedPrinter(spelling, timeZone));
}

export function printerFor(dialect: Dialect): ComputedPrinter {
  const printer = printers.get(dialect);
  if (!printer) throw new Error("The connection is not prepared for computed fields");
  return printer;
}

/** Makes the failure of a computed field's expression the same error on every engine. */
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
