import { ToolError } from "../common/errors.js";
import { type Rows, tooManyReturned } from "../store/raw-sql.js";
import type { Fields } from "../values/field.js";
import { fitList, type Format, listSchema } from "./list.js";
import { fitRecord } from "./record.js";
import type { Output } from "./tool.js";
import { outputSchema } from "./view.js";

// These are the outputs of SQL tools.

export function allRows(fields: Fields, format: Format = "table"): Output<Rows> {
  return {
    schema: listSchema(format, outputSchema(fields), false),
    present({ rows, hasMore, isWritten }, maxChars) {
      const trailer = (count: number) =>
        hasMore || count < rows.length ? { hint: `These are only the first ${count} rows.` } : {};
      const result = fitList({ fields, records: rows, trailer }, format, maxChars);
      if (isWritten && rows.length > 1 && "hint" in result)
        throw tooManyReturned(`${maxChars} characters`);
      return result;
    },
  };
}

export function oneRow(fields: Fields): Output<Rows> {
  return {
    schema: outputSchema(fields),
    present({ rows: [row, another] }, maxChars) {
      if (!row) throw new ToolError("not_found", "Nothing matches these arguments.");
      if (another) throw new Error("A statement that is declared to give one row gave several");
      return fitRecord(fields, row, maxChars);
    },
  };
}

export function changedRows(): Output<Rows> {
  return {
    schema: outputSchema({ changed: { type: "integer" } }),
    present: ({ changed }) => ({ changed }),
  };
}
