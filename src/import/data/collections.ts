import { parse } from "node:path";
import { code } from "../../diagnostics/diagnostic.js";
import { reservedTablePattern } from "../../model/limits.js";
import { csv, isFilled } from "../../runtime/data/csv.js";
import { parseJson, parseJsonLines } from "../../runtime/data/json.js";
import { recordsIn } from "../../runtime/data/shapes.js";
import { parseYaml } from "../../runtime/data/yaml-tree.js";
import { formatCount, quote } from "../../runtime/text/wording.js";
import type { Mapping, Node } from "../../runtime/values/data-node.js";
import { isStorable } from "../../runtime/values/scalars.js";
import type { Table } from "../../runtime/values/table.js";
import type { DataFile } from "./file.js";
import { findHeader } from "./header.js";
import { nestingKey } from "./nesting.js";

/** The records of one entity, as the server's readers give them. */
export interface Collection {
  /** What the entity is named after. */
  readonly title: string;
  /** The property that holds the list, if the file has several lists. */
  readonly list?: string | undefined;
  readonly records: readonly Mapping[];
  /** The properties that the records are nested by. */
  readonly nestedBy?: readonly string[];
  readonly mayUseDecimalCommas?: boolean | undefined;
}

const wrappers = /^(?:data|items|results?|records|rows|values?|entries|list|features|objects)$/i;

export function collectionsOf(file: DataFile, omissions: string[]): Collection[] {
  const { format, text, report } = file;
  const title = parse(file.name).name;
  if (format === "csv") {
    const header = findHeader(file);
    const names = header.cells.filter(isFilled).map((it) => it.text);
    const { records, mayUseDecimalCommas } = csv(text, tableOfTexts(names), report);
    if (/[\p{L}\p{N}]/u.test(text.slice(0, header.start)))
      omissions.push(`The text above the header on line ${file.lineOf(header)} is not served.`);
    return [{ title, records: mappings(records, file), mayUseDecimalCommas }];
  }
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

function listsIn(root: Mapping, title: string, file: DataFile, omissions: string[]): Collection[] {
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
function tableOfTexts(columns: readonly string[]): Table {
  const fields = columns.map((column, at) => [`\0${at}`, { type: "string", column }] as const);
  return { entity: "", name: "", key: [], fields: Object.fromEntries(fields) };
}

function mappings(nodes: readonly Node[], file: DataFile): Mapping[] {
  if (nodes.length === 0)
    file.refuse({ start: 0 }, "the file has no records to infer the fields from", "add one");
  return nodes.map((node) =>
    node.kind === "mapping"
      ? node
      : file.refuse(node, `expected a record, as an object, but found a ${node.kind}`),
  );
}
