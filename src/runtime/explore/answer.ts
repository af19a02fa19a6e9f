import { ToolError } from "../common/errors.js";
import { memoPerOwner } from "../common/memo.js";
import type { SelectRequest } from "../select/plan.js";
import { runSelect, schemaFor, type Selected } from "../select/run.js";
import { bindQuery } from "../sql/bind/index.js";
import { loadParser } from "../sql/parser.js";
import { QueryError } from "../sql/query-error.js";
import type { BoundQuery } from "../sql/tree.js";
import type { Reader } from "../store/selections.js";
import { shorten } from "../text/wording.js";

const queries = memoPerOwner<BoundQuery>();
/** A longer text is not kept, as its plan may be large. */
const maxKeptLength = 1000;

/** Binds a caller's text to the tables as that caller sees them, and runs it. */
export async function answer(
  reader: Reader,
  { tables, timeZone, maxRows }: Omit<SelectRequest, "query">,
  text: string,
): Promise<Selected> {
  const [parse, schema] = await Promise.all([loadParser(), schemaFor(reader, tables)]);
  try {
    const bind = () => bindQuery(parse, text, { schema, timeZone });
    const query =
      text.length > maxKeptLength
        ? bind()
        : queries(schema, `${maxRows} ${timeZone} ${text}`, bind);
    return await runSelect(reader, { tables, query, timeZone, maxRows });
  } catch (error) {
    if (!(error instanceof QueryError)) throw error;
    throw new ToolError("invalid_input", `sql: ${error.message} ${placeIn(text, error.position)}`);
  }
}

/** A model cannot count characters, so the text there is quoted too. */
function placeIn(text: string, index = 0): string {
  const position = Array.from(text.slice(0, index)).length + 1;
  const rest = shorten(
    text
      .slice(index, index + 100)
      .replace(/\s+/g, " ")
      .trim(),
    24,
  );
  return `At position ${position}${rest === "" ? ", the end." : `: ${rest}`}`;
}
