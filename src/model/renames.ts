import { matcherFor } from "../runtime/data/names.js";
import { type DataRead, readContent } from "../runtime/data/records.js";
import {
  type FormerNames,
  type FormerFields,
  formerFields,
  withCurrentValues,
} from "../runtime/schema/former-names.js";
import type { Content, Node } from "../runtime/values/data-node.js";
import { mapFields } from "../runtime/values/field.js";
import { splitPath } from "../runtime/values/paths.js";
import type { EntityTable, SpecFields } from "./model.js";

export interface RenamedRead extends DataRead {
  /** Empty if the file uses no name or choice that the spec has renamed. */
  readonly former: FormerFields;
}

type Property = readonly [name: string, value: Node];

function hasRenames(fields: SpecFields): boolean {
  return Object.values(fields).some(
    (it) => it.renamedFrom !== undefined || it.renamedValues || hasRenames(it.fields ?? {}),
  );
}

/** Reads a data file that may be older than the spec's `renamedFrom` and `renamedValues`. */
export function readRenamedRecords(
  content: Content,
  table: EntityTable,
  options?: Parameters<typeof readContent>[2],
): RenamedRead {
  const nodes = hasRenames(table.fields) ? content.parse(table, () => undefined).records : [];
  const former = formerNamesIn(table.fields, nodes.flatMap(propertiesOf));
  if (Object.keys(former).length === 0) return { ...readContent(content, table, options), former };
  const read = readContent(
    content,
    { ...table, fields: formerFields(table.fields, former) },
    options,
  );
  return { ...read, records: read.records.map((it) => withCurrentValues(it, former)), former };
}

function propertiesOf(node: Node): Property[] {
  if (node.kind === "list") return node.items.flatMap(propertiesOf);
  return node.kind === "mapping" ? node.entries.map(({ key, value }) => [key.text, value]) : [];
}

/**
 * Returns the properties that a field of this name would read. A header such as `address.city`
 * counts as a part.
 */
function propertiesFor(
  all: readonly Property[],
  name: string,
  column = name,
): { values: Node[]; parts: Property[] } {
  const match = matcherFor({ [name]: { type: "json", column } });
  const values = all.flatMap(([key, value]) => (match(key) ? [value] : []));
  const dotted = all.flatMap(([key, value]): Property[] => {
    const [first = "", ...rest] = splitPath(key);
    return first !== "" && rest.length > 0 && match(first) ? [[rest.join("."), value]] : [];
  });
  return { values, parts: [...values.flatMap(propertiesOf), ...dotted] };
}

function formerNamesIn(fields: SpecFields, all: readonly Property[]): FormerFields {
  const has = (name: string, column?: string) => {
    const { values, parts } = propertiesFor(all, name, column);
    return values.length + parts.length > 0;
  };
  // In a chain of renames, a field's own name is in the file but holds the next field's values.
  const isOld = (name: string, seen: readonly string[] = []): boolean => {
    const { renamedFrom, column } = fields[name] ?? {};
    if (
      renamedFrom === undefined ||
      column === renamedFrom ||
      seen.includes(name) ||
      !has(renamedFrom)
    )
      return false;
    const successor = Object.keys(fields).find((it) => fields[it]?.renamedFrom === name);
    return !has(name, column) || (successor !== undefined && isOld(successor, [...seen, name]));
  };
  return mapFields(fields, (field, own): FormerNames | undefined => {
    if (!hasRenames({ field })) return undefined;
    const name = isOld(own) ? field.renamedFrom : undefined;
    const found = propertiesFor(all, name ?? own, name ?? field.column);
    const texts = found.values.flatMap((it) => (it.kind === "list" ? it.items : [it]));
    const values = mapFields(field.renamedValues ?? {}, (next, old) => {
      const isUsed = texts.some(
        (it) =>
          "text" in it &&
          (it.kind === "cell" && field.list ? it.text.includes(old) : it.text.trim() === old),
      );
      return isUsed && !field.values?.includes(old) ? next : undefined;
    });
    const parts = formerNamesIn(field.fields ?? {}, found.parts);
    const former = {
      ...(name !== undefined && { name }),
      ...(Object.keys(values).length > 0 && { values }),
      ...(Object.keys(parts).length > 0 && { parts }),
    };
    return Object.keys(former).length > 0 ? former : undefined;
  });
}
