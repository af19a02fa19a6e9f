import { joinList } from "../text/wording.js";
import {
  type Entry,
  isScalar,
  type Mapping,
  type Node,
  type Parsed,
  type Report,
} from "../values/data-node.js";
import type { Table } from "../values/table.js";
import { matcherFor } from "./names.js";

/**
 * Returns the records of a document: a list, an object that holds one list, or objects nested by
 * key.
 */
export function recordsIn(root: Node, table: Table, report: Report): Parsed {
  if (root.kind === "list") return { records: root.items, listStart: root.start };
  if (root.kind === "mapping") {
    const lists = root.entries.flatMap(({ key, value }) =>
      value.kind === "list" ? [{ key, value }] : [],
    );
    const ofRecords = lists.filter(({ value }) =>
      value.items.some((item) => item.kind === "mapping"),
    );
    const candidates =
      ofRecords.length > 0 ? ofRecords : lists.filter(({ value }) => value.items.length === 0);
    const named = lists.filter(({ key }) => key.text === table.name);
    const chosen = named.length > 0 ? named : candidates;
    if (chosen[0] && chosen.length === 1)
      return {
        records: chosen[0].value.items,
        listStart: chosen[0].value.start,
        listName: chosen[0].key.text,
        listNames: lists.map(({ key }) => key.text),
      };
    if (candidates.length > 1) {
      const names = joinList(
        candidates.map(({ key }) => key.text),
        "and",
      );
      report(
        root,
        `${names} are all lists of records; keep one, or name the right one ${table.name}`,
      );
      return { records: [] };
    }
    if (table.key.length > 0 && root.entries.every(({ value }) => value.kind === "mapping")) {
      return { records: nested(root, table, table.key, [], report) };
    }
  }
  const byKey = table.key.length > 0 ? [`objects nested by ${joinList(table.key, "and")}`] : [];
  report(
    root,
    `expected ${joinList(["a list of records", "an object that holds one such list", ...byKey], "or")}`,
  );
  return { records: [] };
}

function nested(
  node: Mapping,
  table: Table,
  [name, ...later]: readonly string[],
  outer: Entry[],
  report: Report,
): Node[] {
  if (name === undefined) {
    withKey(node.entries, outer, table, report);
    return [new KeyedRecord(node, outer, table)];
  }
  return node.entries.flatMap(({ key, value }) => {
    const part = { key: { ...key, text: table.fields[name]?.column ?? name }, value: key };
    if (value.kind === "mapping") return nested(value, table, later, [...outer, part], report);
    report(value, `expected an object for the ${name} ${key.text}`);
    return [];
  });
}

/**
 * A record together with the key that it is nested under. Its entries are as lazy as the node's
 * own.
 */
class KeyedRecord implements Mapping {
  readonly kind = "mapping";
  readonly start: number;
  readonly end: number;
  readonly #node: Mapping;
  readonly #outer: Entry[];
  readonly #table: Table;

  constructor(node: Mapping, outer: Entry[], table: Table) {
    this.start = node.start;
    this.end = node.end;
    this.#node = node;
    this.#outer = outer;
    this.#table = table;
  }

  get entries(): Entry[] {
    return withKey(this.#node.entries, this.#outer, this.#table, () => undefined);
  }
}

/** A record may repeat the key that it is nested under, but not contradict it. */
function withKey(own: readonly Entry[], outer: Entry[], table: Table, report: Report): Entry[] {
  const match = matcherFor(table.fields);
  const rest = own.filter(({ key, value }) => {
    const outerKey = outer.find(
      (part) => match(part.key.text)?.path === match(key.text)?.path,
    )?.value;
    if (outerKey && isScalar(outerKey) && !(isScalar(value) && value.text === outerKey.text)) {
      report(value, `${key.text} differs from ${outerKey.text}, which the record is filed under`);
    }
    return !outerKey;
  });
  return [...outer, ...rest];
}
