import { parse } from "node:path";
import { code } from "../../diagnostics/diagnostic.js";
import { readers } from "../../model/data.js";
import { reservedTablePattern } from "../../model/limits.js";
import { textContent } from "../../runtime/data/content.js";
import { isFilled } from "../../runtime/data/csv.js";
import { parseJson, parseJsonLines } from "../../runtime/data/json.js";
import { recordsIn } from "../../runtime/data/shapes.js";
import { parseYaml } from "../../runtime/data/yaml-tree.js";
import { formatCount, quote } from "../../runtime/text/wording.js";
import type { Content, Mapping, Node } from "../../runtime/values/data-node.js";
import { isStorable } from "../../runtime/values/scalars.js";
import type { Table } from "../../runtime/values/table.js";
import type { DataFile } from "./file.js";
import { findHeader } from "./header.js";
import { nestingKey } from "./nesting.js";
import type { DataText } from "./text.js";

/** The records of one entity, as the server's readers give them. */
export interface Collection {
  /** What the entity is named after. */
  readonly title: string;
  /** The property that holds the list, if the file has several lists. */
  readonly list?: string | undefined;
  readonly file: DataText;
  readonly content: Content;
  readonly records: readonly Mapping[];
  /** The properties that the records are nested by. */
  readonly nestedBy?: readonly string[];
  readonly mayUseDecimalCommas?: boolean | undefined;
  /** The headers of the columns that a sheet hides, and of those that it shows as percentages. */
  readonly hidden?: readonly string[];
  readonly percentages?: readonly string[];
}

type Found = Omit<Collection, "file" | "content">;

const wrappers = /^(?:data|items|results?|records|rows|values?|entries|list|features|objects)$/i;

export function collectionsOf({ file, format }: DataFile, omissions: string[]): Collection[] {
  const [title, content] = [parse(file.name).name, textContent(file.text, readers[format])];
  if (format === "csv") return [csvCollection(file, content, title, omissions)];
  return documentsIn({ file, format }, title, omissions).map((it) => ({ ...it, file, content }));
}

export function csvCollection(
  file: DataText,
  content: Content,
  title: string,
  omissions: string[],
): Collection {
  const header = findHeader(file);
  const names = header.cells.filter(isFilled).map((it) => it.text);
  const { records, mayUseDecimalCommas } = content.parse(tableOfTexts(names), file.report);
  if (/[\p{L}\p{N}]/u.test(file.text.slice(0, header.start)))
    omissions.push(`The text above the header on line ${file.lineOf(header)} is not served.`);
  return { title, file, content, records: mappings(records, file), mayUseDecimalCommas };
}

function documentsIn({ file, format }: DataFile, title: string, omissions: string[]): Found[] {
  const { text, report } = file;
  if (format === "jsonLines")
    return [{ title, records: mappings(parseJsonLines(text, report), file) }];

  const root = format === "json" ? parseJson(text, 0, report) : parseYaml(text, report);
  if (root?.kind === "list") return [{ title, records: mappings(root.items, file) }];
  if (root?.kind !== "mapping")
    return file.refuse(root ?? { start: 0 }, "expected records, but the file holds one value");
  const lists = listsIn(root, title, file, omissions);
  if (lists.length > 0) return lists;
  const other = root.entries.find(({ value }) => value.kind !== "mapping");
  if (other) {
    file.refuse(
      other.key,
      `${quote(other.key.text)} holds no records, and no other property is a list of them`,
      "expected a list of objects, an object that holds such lists, or objects nested by key",
    );
  }
  const nestedBy = nestingKey(root);
  const table = tableOfTexts(nestedBy);
  const { records } = recordsIn(root, { ...table, key: Object.keys(table.fields) }, report);
  return [{ title, records: mappings(records, file), nestedBy }];
}

function listsIn(root: Mapping, title: string, file: DataText, omissions: string[]): Found[] {
  const lists = root.entries.flatMap(({ key, value }) =>
    value.kind === "list" ? [{ key, items: value.items }] : [],
  );
  const ofRecords = lists.filter(({ items }) => items.some(({ kind }) => kind === "mapping"));
  if (ofRecords.length === 0) return [];
  const others = root.entries.filter(({ key }) => !ofRecords.some((it) => it.key === key));
  if (others.length > 0) {
    const names = others.slice(0, 8).map(({ key }) => code(key.text));
    const more = others.length > 8 ? ` and ${formatCount(others.length - 8, "other")}` : "";
    omissions.push(
      `Only lists of records are served, so these are left out: ${names.join(", ")}${more}.`,
    );
  }
  const tables = new Set<string>();
  return ofRecords.map(({ key, items }) => {
    const { text: name } = key;
    const list = lists.length > 1 ? name : undefined;
    const isTaken =
      tables.has(name.toLowerCase()) || name.trim() === "" || reservedTablePattern.test(name);
    if (list !== undefined && (isTaken || !isStorable(name)))
      file.refuse(key, `${quote(name)} cannot be the name of this list's table`, "rename it");
    tables.add(name.toLowerCase());
    const isWrapper = ofRecords.length === 1 && wrappers.test(name);
    return { title: isWrapper ? title : name, list, records: mappings(items, file) };
  });
}

/** Returns a minimal table that lets the readers find the records. */
export function tableOfTexts(columns: readonly string[]): Table {
  const fields = columns.map(
    (column, at) => [`\0${at}`, { type: "string", optional: true, column }] as const,
  );
  return { entity: "", name: "", key: [], fields: Object.fromEntries(fields) };
}

export function mappings(nodes: readonly Node[], file: DataText): Mapping[] {
  if (nodes.length === 0)
    file.refuse({ start: 0 }, "the file has no records to infer the fields from", "add one");
  return nodes.map((node) =>
    node.kind === "mapping"
      ? node
      : file.refuse(node, `expected a record, as an object, but found a ${node.kind}`),
  );
}
