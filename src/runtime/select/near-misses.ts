import { nearMisses } from "../query/near-misses.js";
import { Lineage } from "../sql/lineage.js";
import type { NamedTables } from "../sql/schema.js";
import { type Select, valueOf } from "../sql/tree.js";
import { contentsOf } from "../sql/walk.js";
import type { Reader } from "../store/selections.js";
import { joinList, quote } from "../text/wording.js";
import type { Json } from "../values/json.js";
import { nounOf } from "../values/table.js";

const maxProbes = 3;

/** Whether a result says that nothing matched: it has no row, or one of zeros and nulls. */
export function isEmpty(rows: readonly Json[][]): boolean {
  return rows.length <= 1 && rows.flat().every((it) => it === null || it === 0 || it === "0");
}

/** Says which of a query's texts no record has, and what is stored instead. */
export async function nearMissHint(
  reader: Reader,
  tables: NamedTables,
  query: Select,
): Promise<string> {
  const lineage = new Lineage(tables, query);
  const filters = contentsOf(query).expressions.flatMap((node) => {
    if (node.kind !== "in" && (node.kind !== "compare" || node.sign !== "=")) return [];
    const [column, ...others] = node.args;
    const origin = column?.type === "text" ? lineage.originOf(column) : undefined;
    const table = origin && tables[origin.table];
    const texts = others.flatMap((it) => (it.kind === "constant" ? (valueOf(it) ?? []) : []));
    return table && texts.length > 0 ? [{ ...origin, table, texts: texts.map(String) }] : [];
  });
  const sentences = new Set<string>();
  for (const { table, path, field, texts } of filters.slice(0, maxProbes)) {
    const source = reader.restricted(table);
    const unknown = texts.find((it) => field.values?.includes(it) === false);
    const [value, isList] = [texts.length > 1 ? texts : texts[0], source.field(path).list];
    const operator = isList ? "contains" : texts.length > 1 ? "in" : "eq";
    sentences.add(
      unknown === undefined
        ? await nearMisses(reader.database, source, [], [[path, operator, value]])
        : `The ${path} of a ${nounOf(table)} is never ${quote(unknown)}. It is ${joinList((field.values ?? []).slice(0, 40).map(quote), "or")}.`,
    );
  }
  return [...sentences].filter(Boolean).join(" ");
}
