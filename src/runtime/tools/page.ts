import { Memo } from "../common/memo.js";
import type { Groups, Page } from "../query/requests.js";
import { objectSchema } from "../values/json-schema.js";
import type { Values } from "../values/json.js";
import type { Table } from "../values/table.js";
import type { Format } from "./child-list.js";
import { fitList, type ListContent, listSchema } from "./list.js";
import type { Output } from "./tool.js";
import { View } from "./view.js";

export interface PageOptions {
  /** Default: `table`. */
  readonly format?: Format;
  /** The returned paths, if the spec fixes them. Otherwise the caller may choose. */
  readonly returns?: readonly string[];
}

/** If a page is truncated, its cursor continues after the last record shown. */
function trailerOf(page: Page<Values>): ListContent["trailer"] {
  return (count) => ({
    total: page.total,
    next_cursor: count < page.items.length ? page.cursorAfter(count) : page.nextCursor,
    hint: page.hint,
  });
}

/** The output of a search: one page of records. */
export function pageOf(
  table: Table,
  { format = "table", returns }: PageOptions = {},
): Output<Page<Values>> {
  const options = { format, isExplicit: returns !== undefined };
  const whole = new View(table, returns, options);
  const views = new Memo<View>();
  const schemaWithout = (hidden: readonly string[], partial?: readonly string[]) => {
    const item = whole.schemaWithout(hidden, partial);
    return listSchema(format, returns ? item : objectSchema(item.properties ?? {}, []), true);
  };
  return {
    schema: schemaWithout([]),
    schemaWithout,
    present(page, maxChars, pagedBy) {
      const view = views.get(page.columns.join(), () => new View(table, page.columns, options));
      return fitList(
        {
          fields: view.fields,
          records: page.items.map((item) => view.show(item)),
          trailer: trailerOf(page),
          canEndAfter: page.canEndAfter,
          pagedBy,
        },
        format,
        maxChars,
      );
    },
  };
}

/** The output of an aggregate: one page of groups, with the columns that the caller chose. */
export function groupsOf(format: Format = "table"): Output<Groups> {
  return {
    schema: listSchema(format, objectSchema({}, []), true),
    present: (page, maxChars) =>
      fitList(
        { fields: page.fields, records: page.items, trailer: trailerOf(page) },
        format,
        maxChars,
      ),
  };
}
