import { ToolError } from "../common/errors.js";
import { type Rows, tooManyReturned } from "../store/raw-sql.js";
import type { Fields } from "../values/field.js";
import type { Format } from "./child-list.js";
import { fitList, listSchema } from "./list.js";
import { fitRecord } from "./record.js";
import { sentences } from "./sentences.js";
import type { Output } from "./tool.js";
import { outputSchema } from "./view.js";

// These are the outputs of SQL tools and reports.

export function allRows(fields: Fields, format: Format = "table"): Output<Rows> {
  return {
    schema: listSchema(format, outputSchema(fields), false),
    present({ rows, hasMore, isWritten, hint }, maxChars) {
      const trailer = (count: number) => {
        const isCut = hasMore || count < rows.length;
        return { hint: sentences(isCut && `These are only the first ${count} rows.`, hint) };
      };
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
    present({ rows: [row, another], hint }, maxChars) {
      if (!row)
        throw new ToolError("not_found", "Nothing matches these arguments.").withAdvice(hint);
      if (another) throw new Error("A statement that is declared to give one row gave several");
      return fitRecord(fields, row, maxChars, hint);
    },
  };
}

export function changedRows(): Output<Rows> {
  return {
    schema: outputSchema({ changed: { type: "integer" } }),
    present: ({ changed }) => ({ changed }),
  };
}
