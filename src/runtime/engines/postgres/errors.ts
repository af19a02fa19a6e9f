import pg from "pg";
import { messageOf, ToolError } from "../../common/errors.js";
import { rulePrefix } from "../../schema/rule-objects.js";
import { constraintViolation, databaseRuleViolation } from "../../store/constraints.js";
import { type Outage, outageError, privilegeError } from "../outages.js";

export function failedWith(error: unknown, ...codes: string[]): boolean {
  return error instanceof pg.DatabaseError && codes.includes(error.code ?? "");
}

export function isConnectionLost(error: unknown): boolean {
  if (error instanceof pg.DatabaseError) return /^(?:08|57P0|53300)/.test(error.code ?? "");
  return (
    error instanceof Error &&
    ("syscall" in error ||
      error instanceof AggregateError ||
      /^(?:Connection terminated|Client has encountered|timeout exceeded when trying)/.test(
        error.message,
      ))
  );
}

/** Whether an error can come from a prepared statement that is gone, or whose types no longer fit. */
export function mayBeOutdated(error: unknown): boolean {
  return error instanceof pg.DatabaseError && /^(?:0A|22|26|42)/.test(error.code ?? "");
}

const outages: [RegExp, Outage][] = [
  [/^57014/, "timeout"],
  [/^(?:40|55P03)/, "contention"],
  [/^53/, "full"],
];

export function translateError(error: unknown): unknown {
  if (isConnectionLost(error)) return outageError("unreachable", error);
  const code = error instanceof pg.DatabaseError ? (error.code ?? "") : "";
  if (code === "23505" || code === "23503")
    return constraintViolation(code === "23505" ? "unique" : "reference", error);
  if (
    error instanceof pg.DatabaseError &&
    code === "23P01" &&
    error.constraint?.startsWith(rulePrefix)
  )
    return constraintViolation("overlap", error);
  // The message names the column or the rule. The row's values are in its detail, which is left out.
  if (["23502", "23514", "23P01", "22001", "22003", "428C9", "P0001"].includes(code))
    return databaseRuleViolation(messageOf(error), error);
  if (code === "22012") return databaseRuleViolation("division by zero", error);
  // The other messages about data quote the value, which may be one that the caller cannot see.
  if (code.startsWith("22"))
    return databaseRuleViolation("a value does not have the form that its column needs", error);
  if (code === "42501") return privilegeError(error);
  if (code === "54000")
    return new ToolError(
      "invalid_input",
      "A text is too long for its field, which is indexed: the limit is about 2,700 bytes.",
      { cause: error },
    );
  const outage = outages.find(([pattern]) => pattern.test(code));
  return outage ? outageError(outage[1], error) : error;
}
