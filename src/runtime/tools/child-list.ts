import { joinList } from "../text/wording.js";
import type { Field, Fields } from "../values/field.js";
import { isValues, type Json, textOf, type Values } from "../values/json.js";

export const formats = ["table", "objects"] as const;

export type Format = (typeof formats)[number];

/** A field as a result shows it. */
export interface ShownField extends Field {
  /** Present for a relation: what each of its children can show. */
  readonly children?: ShownFields;
}

export type ShownFields = { readonly [path: string]: ShownField };

/** For each relation, by its path, the tool that pages through all of its children. */
export type PagedBy = { readonly [path: string]: string };

export function childListField(children: ShownFields, format: Format): ShownField {
  const list: Fields =
    format === "objects"
      ? { items: { type: "object", fields: children, list: true } }
      : { columns: { type: "string", list: true }, rows: { type: "json", list: true } };
  return { type: "object", fields: { ...list, total: { type: "integer" } }, children };
}

export function listContent(columns: string[], records: readonly Values[], format: Format): Values {
  return format === "objects"
    ? { items: [...records] }
    : { columns, rows: records.map((record) => columns.map((path) => record[path] ?? null)) };
}

export const itemsIn = (value: Json | undefined) => (Array.isArray(value) ? value : []);

/** Reads the records of a list in either format. */
export function recordsIn({ items, columns, rows }: Values): Values[] {
  if (items !== undefined) return itemsIn(items).filter(isValues);
  const names = itemsIn(columns).map(textOf);
  return itemsIn(rows).map((row) =>
    Object.fromEntries(itemsIn(row).flatMap((it, at) => (it === null ? [] : [[names[at], it]]))),
  );
}

/** Returns a list in the same format with other records. */
export function withRecords(list: Values, records: readonly Values[]): Values {
  const format = list["items"] === undefined ? "table" : "objects";
  return { ...list, ...listContent(itemsIn(list["columns"]).map(textOf), records, format) };
}

/** Returns the paths of the relations that a result can show. */
export function relationsIn(fields: ShownFields): string[] {
  return Object.entries(fields).flatMap(([path, { children }]) =>
    children ? [path, ...relationsIn(children).map((it) => `${path}.${it}`)] : [],
  );
}

/** Returns the paths of the relations that lack some children in these records. */
export function partialRelations(fields: ShownFields, records: readonly Values[]): string[] {
  if (!Object.values(fields).some(({ children }) => children)) return [];
  return Object.entries(fields).flatMap(([path, { children }]) => {
    if (!children) return [];
    const lists = records.map((record) => record[path]).filter(isValues);
    const shown = lists.map(recordsIn);
    const isPartial = lists.some(({ total }, at) => Number(total) > (shown[at]?.length ?? 0));
    const inner = partialRelations(children, shown.flat()).map((it) => `${path}.${it}`);
    return isPartial ? [path, ...inner] : inner;
  });
}

export function partialHint(paths: readonly string[], pagedBy: PagedBy = {}): string | undefined {
  const advice = paths.flatMap((path) =>
    Object.hasOwn(pagedBy, path) ? [` For all ${path}, use ${pagedBy[path]}.`] : [],
  );
  return paths.length === 0
    ? undefined
    : `Only the first ${joinList(paths, "and")} are shown where total is greater.${advice.join("")}`;
}
