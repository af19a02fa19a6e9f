import { messageOf, ToolError } from "../../common/errors.js";
import { constraintViolation, databaseRuleViolation } from "../../store/constraints.js";
import { driverErrorOf, type Outage, outageError, privilegeError } from "../outages.js";

/** A warning that means a wrong result, where other databases would have failed. */
export class StatementWarning extends Error {
  readonly errno: number;

  constructor(errno: number, message: string) {
    super(message);
    this.errno = errno;
  }
}

/** The server's number for an error, or 0. */
function numberOf(error: unknown): number {
  const cause = driverErrorOf(error);
  return cause instanceof Error && "errno" in cause ? Math.max(Number(cause.errno) || 0, 0) : 0;
}

export function failedWith(error: unknown, ...numbers: number[]): boolean {
  return numbers.includes(numberOf(error));
}

/** Too many connections, a shutdown, a killed connection, and one that was idle for too long. */
const lostNumbers = [1040, 1053, 1203, 1927, 4031];

export function isConnectionLost(error: unknown): boolean {
  if (numberOf(error) > 0) return failedWith(error, ...lostNumbers);
  return error instanceof Error && ("syscall" in error || ("fatal" in error && !!error.fatal));
}

export const deadlock = 1213;
export const lockTimeout = 1205;
export const duplicateKey = 1062;

/** Where MySQL and MariaDB have different numbers for one failure, both are listed. */
const outages: [number[], Outage][] = [
  [[1317, 1969, 3024, 3699], "timeout"],
  [[deadlock, lockTimeout, 3058], "contention"],
  [[1021, 1037, 1038, 1041, 1114], "full"],
];

export function translateError(error: unknown): unknown {
  if (error instanceof ToolError) return error;
  if (isConnectionLost(error)) return outageError("unreachable", error);
  if (failedWith(error, duplicateKey, 1586)) return constraintViolation("unique", error);
  if (failedWith(error, 1216, 1217, 1451, 1452)) return constraintViolation("reference", error);
  // These messages name the column or the rule, and quote no value.
  if (failedWith(error, 1048, 1264, 1364, 1369, 1406, 1644, 3105, 3819, 4025))
    return databaseRuleViolation(messageOf(error).replace(/ at row \d+$|\.$/, ""), error);
  if (failedWith(error, 1265))
    return databaseRuleViolation(
      `a value does not fit the column ${/column '(.*)'/.exec(messageOf(error))?.[1]}`,
      error,
    );
  if (failedWith(error, 1365)) return databaseRuleViolation("division by zero", error);
  // The other messages about data quote the value, which may be one that the caller cannot see.
  if (failedWith(error, 1292, 1366, 1416, 1525, 3140, 3988))
    return databaseRuleViolation("a value does not have the form that its column needs", error);
  if (failedWith(error, 1044, 1142, 1143, 1288, 1290, 1370, 1471, 1792))
    return privilegeError(error);
  const outage = outages.find(([numbers]) => failedWith(error, ...numbers));
  return outage ? outageError(outage[1], error) : error;
}
