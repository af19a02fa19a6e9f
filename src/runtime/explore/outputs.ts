import type { Selected } from "../select/run.js";
import { fitList, listSchema } from "../tools/list.js";
import { fitRecord } from "../tools/record.js";
import type { Output } from "../tools/tool.js";
import { outputSchema } from "../tools/view.js";
import type { Fields } from "../values/field.js";

/** The output of a caller's own query. */
export function selectedRows(): Output<Selected> {
  return {
    schema: listSchema("table", outputSchema({}), false),
    present({ columns, rows, hasMore, hint }, maxChars) {
      const names = columns.map(({ name }) => name);
      // Two columns may have one name, and a name may be that of any property.
      const keys = names.map((name, at) =>
        names.indexOf(name) === at && !(name in Object.prototype) && /^\D/.test(name)
          ? name
          : `${name} (column ${at + 1})`,
      );
      const keyed = <T>(values: readonly T[]) =>
        Object.fromEntries(values.map((it, at) => [keys[at] ?? "", it]));
      const trailer = (count: number) => {
        const isCut = hasMore || count < rows.length;
        const cut = `These are only the first ${count} rows. Aggregate, filter, or add an offset.`;
        return { hint: [isCut && cut, hint].filter(Boolean).join(" ") };
      };
      const fields = keyed(columns.map(({ field }) => field));
      const result = fitList({ fields, records: rows.map(keyed), trailer }, "table", maxChars);
      return { ...result, columns: names };
    },
  };
}

/** The output of `describe_tables`. */
export function tableLines(): Output<string> {
  const fields: Fields = { schema: { type: "text" } };
  return {
    schema: outputSchema(fields),
    present: (schema, maxChars) => fitRecord(fields, { schema }, maxChars),
  };
}
