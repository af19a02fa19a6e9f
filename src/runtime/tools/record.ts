import { readNoteOf, writeNoteOf } from "../store/notes.js";
import { objectSchema } from "../values/json-schema.js";
import type { Values } from "../values/json.js";
import type { Table, TableOf } from "../values/table.js";
import {
  type Format,
  type PagedBy,
  partialHint,
  partialRelations,
  relationsIn,
  type ShownFields,
} from "./child-list.js";
import { withSummaries } from "./images.js";
import { sentences } from "./sentences.js";
import type { Output } from "./tool.js";
import { fitsIn, truncateRecord, jsonLength } from "./truncate.js";
import { View } from "./view.js";

/** The output for one record: every field that callers may see, or only the paths in `returns`. */
export function recordOf<Row>(
  table: TableOf<Row>,
  returns?: readonly string[],
  format?: Format,
): Output<Row>;
export function recordOf(
  table: Table,
  returns?: readonly string[],
  format?: Format,
): Output<Values>;
export function recordOf(
  table: Table,
  returns?: readonly string[],
  format?: Format,
): Output<Values> {
  const view = new View(table, returns, { format, isExplicit: returns !== undefined });
  return {
    schema: view.schema,
    schemaWithout: (hidden, partial) => view.schemaWithout(hidden, partial),
    present: (stored, maxChars, pagedBy) =>
      fitRecord(
        view.fields,
        view.show(stored),
        maxChars,
        writeNoteOf(stored) ?? readNoteOf(stored),
        pagedBy,
      ),
  };
}

export function fitRecord(
  fields: ShownFields,
  given: Values,
  maxChars: number,
  note?: string,
  pagedBy?: PagedBy,
): Values {
  const [whole = given] = withSummaries(fields, [given]);
  const hintOf = (relations: readonly string[], truncation?: string) =>
    sentences(note, truncation, partialHint(relations, pagedBy));
  const roomBeside = (hint: string) => maxChars - (hint === "" ? 0 : jsonLength({ _hint: hint }));
  const room = roomBeside(hintOf(partialRelations(fields, [whole])));
  // A cut may leave any of the lists partial.
  const { record, hint: truncation } = fitsIn(whole, room)
    ? { record: whole, hint: undefined }
    : truncateRecord(fields, whole, roomBeside(hintOf(relationsIn(fields))));
  const hint = hintOf(partialRelations(fields, [record]), truncation);
  return hint === "" ? record : { ...record, ["hint" in fields ? "_hint" : "hint"]: hint };
}

/** The output of a delete. It holds the removed record, so that a mistake can be undone. */
export function deletedFrom<Row>(table: TableOf<Row>): Output<Row>;
export function deletedFrom(table: Table): Output<Values>;
export function deletedFrom(table: Table): Output<Values> {
  const view = new View(table, Object.keys(table.fields));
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
      const hint = sentences(remark, truncationHint);
      return { deleted: record, ...(hint !== "" && { hint }) };
    },
  };
}
