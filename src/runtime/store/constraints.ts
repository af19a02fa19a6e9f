import { ToolError } from "../common/errors.js";
import { shorten } from "../text/wording.js";

const messages = {
  unique: "Another record already has a key or a unique value of this one. Nothing was changed.",
  overlap: "Another record already takes up a part of this span. Nothing was changed.",
  reference: "A record would be left referring to one that does not exist. Nothing was changed.",
};

/**
 * Reports a violation that only the database noticed, from a race with another writer or a spec's
 * statement.
 */
export function constraintViolation(kind: keyof typeof messages, cause: unknown): ToolError {
  return new ToolError("conflict", messages[kind], { cause });
}

/**
 * Reports a rule that the database has and the spec does not, such as a check, a trigger or a
 * column's size.
 */
export function databaseRuleViolation(reason: string, cause: unknown): ToolError {
  return new ToolError(
    "invalid_input",
    `The database refused: ${shorten(reason, 300)}. Nothing was changed.`,
    { cause },
  );
}
