import type { Page } from "../store/repository.js";
import type { Table } from "../store/table.js";
import { mapFields } from "../values/field.js";
import { type JsonSchema, objectSchema } from "../values/json-schema.js";
import type { Json, Values } from "../values/json.js";
import { countThatFits, cutToFit, sizeOf } from "./cut.js";
import type { Output } from "./tool.js";
import { outputSchema, View } from "./view.js";

export const formats = ["table", "objects"] as const;

export interface PageOptions {
  /** Default: `table`. */
  readonly format?: (typeof formats)[number];
  /** The paths, where the spec fixes them. Otherwise the caller may choose. */
  readonly returns?: readonly string[];
}

const trailer: Record<string, JsonSchema> = {
  total: { type: "integer" },
  next_cursor: { type: "string" },
  hint: { type: "string" },
};

const tableSchema = objectSchema(
  {
    columns: { type: "array", items: { type: "string" } },
    rows: { type: "array", items: { type: "array" } },
    ...trailer,
  },
  ["columns", "rows"],
);

/** One page of a search. It ends early, with a cursor, where it would be too long. */
export function pageOf(
  table: Table,
  { format = "table", returns }: PageOptions = {},
): Output<Page<Values>> {
  const { fields } = new View(table, returns, returns !== undefined);
  const item = outputSchema(
    returns ? fields : mapFields(fields, (field) => ({ ...field, optional: true })),
  );
  return {
    schema:
      format === "table"
        ? tableSchema
        : objectSchema({ items: { type: "array", items: item }, ...trailer }, ["items"]),
    present: (page, room) =>
      fitted(page, new View(table, page.columns, returns !== undefined), format, room),
  };
}

function fitted(
  page: Page<Values>,
  view: View,
  format: PageOptions["format"],
  room: number,
): Values {
  const columns = Object.keys(view.fields);
  const entryOf = (record: Values): Json =>
    format === "objects" ? record : columns.map((path) => record[path] ?? null);
  const result = (entries: Json[], cutHint?: string): Values => {
    const cursor =
      entries.length < page.items.length ? page.cursorAfter(entries.length) : page.nextCursor;
    const hint = [page.hint, cutHint].filter(Boolean).join(" ");
    return {
      ...(format === "objects" ? { items: entries } : { columns, rows: entries }),
      ...(page.total !== undefined && { total: page.total }),
      ...(cursor !== undefined && { next_cursor: cursor }),
      ...(hint !== "" && { hint }),
    };
  };

  const records = page.items.map((item) => view.show(item));
  const entries = records.map(entryOf);
  for (let count = countThatFits(entries, room); count > 0; count--) {
    const candidate = result(entries.slice(0, count));
    if (sizeOf(candidate) <= room) return candidate;
  }
  const [first] = records;
  if (!first) return result([]);
  const { record, hint } = cutToFit(view.fields, first, room - sizeOf(result([null])));
  return result([entryOf(record)], hint);
}
