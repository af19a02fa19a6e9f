import { writeNoteOf } from "../store/write-notes.js";
import type { Fields } from "../values/field.js";
import { objectSchema } from "../values/json-schema.js";
import type { Values } from "../values/json.js";
import type { Path } from "../values/paths.js";
import type { Table, TableOf } from "../values/table.js";
import type { Output } from "./tool.js";
import { truncateRecord, jsonLength } from "./truncate.js";
import { View } from "./view.js";

/** The output for one record: every field that callers may see, or only the paths in `returns`. */
export function recordOf<Row>(
  table: TableOf<Row>,
  returns?: readonly (Path<Row> | `${string}.${string}`)[],
): Output<Row>;
export function recordOf(table: Table, returns?: readonly string[]): Output<Values>;
export function recordOf(table: Table, returns?: readonly string[]): Output<Values> {
  const view = new View(table, returns, returns !== undefined);
  return {
    schema: view.schema,
    schemaWithout: (hidden, partial) => view.schemaWithout(hidden, partial),
    present: (stored, maxChars) =>
      fitRecord(view.fields, view.show(stored), maxChars, writeNoteOf(stored)),
  };
}

export function fitRecord(fields: Fields, whole: Values, maxChars: number, note?: string): Values {
  const { record, hint: truncationHint } = truncateRecord(
    fields,
    whole,
    maxChars - (note === undefined ? 0 : jsonLength({ _hint: note })),
  );
  const hint = [note, truncationHint].filter(Boolean).join(" ");
  return hint === "" ? record : { ...record, ["hint" in fields ? "_hint" : "hint"]: hint };
}

/** The output of a delete. It holds the removed record, so that a mistake can be undone. */
export function deletedFrom<Row>(table: TableOf<Row>): Output<Row>;
export function deletedFrom(table: Table): Output<Values>;
export function deletedFrom(table: Table): Output<Values> {
  const view = new View(table, undefined, false);
  const schemaWithout = (hidden: readonly string[], partial?: readonly string[]) =>
    objectSchema({ deleted: view.schemaWithout(hidden, partial) }, ["deleted"]);
  return {
    schema: schemaWithout([]),
    schemaWithout,
    present(stored, maxChars) {
      const remark = writeNoteOf(stored);
      const { record, hint: truncationHint } = truncateRecord(
        view.fields,
        view.show(stored),
        maxChars - jsonLength({ deleted: 0, hint: remark }),
      );
      const hint = [remark, truncationHint].filter(Boolean).join(" ");
      return { deleted: record, ...(hint !== "" && { hint }) };
    },
  };
}
