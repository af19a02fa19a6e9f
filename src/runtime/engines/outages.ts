import { ToolError } from "../common/errors.js";

const messages = {
  unreachable: "The database cannot be reached. Nothing was changed; it is safe to retry.",
  timeout:
    "The database took too long. Nothing was changed; a retry is safe, best with narrower arguments.",
  contention:
    "Another call was changing the same records. Nothing was changed; it is safe to retry.",
  full: "The database is short of disk or memory. Nothing was changed; a retry is safe later.",
  lostCommit:
    "The database went away during the commit. Check whether the write took effect before you retry it.",
};

export type Outage = keyof typeof messages;

/** Reports a failure of a database server that is no fault of the call. */
export function outageError(kind: Outage, cause: unknown): ToolError {
  return new ToolError("unavailable", messages[kind], { cause });
}

/** Returns the driver's error behind one that was worded for a model. */
export function driverErrorOf(error: unknown): unknown {
  return error instanceof ToolError ? (error.cause ?? error) : error;
}

export function privilegeError(cause: unknown): ToolError {
  return new ToolError("forbidden", "The server's database user may not do this.", { cause });
}
