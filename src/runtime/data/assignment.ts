import { isDeepStrictEqual } from "node:util";
import type { Table } from "../store/table.js";
import { quote } from "../text/wording.js";
import type { Field } from "../values/field.js";
import { textOf, type Values } from "../values/json.js";
import { parseScalar } from "../values/scalars.js";
import { fingerprintOf, matchRecords } from "./fingerprints.js";
import { type Assignment, emptyList, type IdList } from "./id-lists.js";
import type { Finding, Mapping } from "./node.js";

/** Former assignments are kept up to this many, or one for each record if that is more. */
const fewestFormer = 1000;

/** A record whose file lacks some of its automatic values. */
export interface Incomplete {
  readonly record: Values;
  readonly node: Mapping;
  readonly missing: readonly string[];
  /** The file has a property for one of them, with no value. */
  readonly hasBlank: boolean;
}

export interface Assigned {
  readonly list: IdList;
  /** Some value is new, and so known to no other server. */
  readonly hasMadeUp: boolean;
  readonly conflicts: readonly Finding[];
}

/** The field that records are numbered in. */
export function incrementOf({ key: [name = ""], fields }: Table): string | undefined {
  return fields[name]?.auto === "increment" ? name : undefined;
}

export function highestId(table: Table, records: readonly Values[], least: bigint): bigint {
  const name = incrementOf(table);
  if (name === undefined) return least;
  return records.reduce((most, record) => {
    const id = BigInt(textOf(record[name] ?? 0));
    return id > most ? id : most;
  }, least);
}

/** What an id file calls a field. It outlasts a renaming, and two specs agree on it. */
function storedName(name: string, { auto, column }: Field): string {
  return auto === "increment" ? "#" : (column ?? name);
}

/**
 * Gives each incomplete record the automatic values that it had before, or else new ones. Ids follow
 * the highest that there has ever been. Without `known`, no record is remembered.
 */
export function assignValues(
  table: Table,
  { records, incomplete }: { records: readonly Values[]; incomplete: readonly Incomplete[] },
  known: IdList | undefined,
): Assigned {
  const { current, former, highest: knownHighest } = known ?? emptyList;
  const earlier = [...current, ...former];
  const fingerprints = known ? incomplete.map(({ node }) => fingerprintOf(node)) : [];
  const printsOf = (all: readonly Assignment[]) => all.map(([fingerprint]) => fingerprint);
  const matches = matchRecords(table, fingerprints, printsOf(current), printsOf(former));

  const [key = ""] = table.key;
  const keyless = new Set(
    incomplete.filter((it) => it.missing.includes(key)).map((it) => it.record),
  );
  const keyed = records.filter((record) => !keyless.has(record));
  const usedKeys = new Set(keyless.size > 0 ? keyed.map((record) => record[key]) : []);
  let highest = highestId(table, keyed, knownHighest);
  let hasMadeUp = false;
  const conflicts: Finding[] = [];

  const assignments = incomplete.map(({ record, node, missing }, index): Assignment => {
    const match = matches[index] ?? Infinity;
    const [fingerprint = "", [oldPrint, old] = ["", {}]] = [fingerprints[index], earlier[match]];
    const values = { ...old };
    for (const name of missing) {
      const field = table.fields[name];
      // A version starts at 1 every time.
      if (!field || field.auto === "version") continue;
      let value = parseScalar(field, old[storedName(name, field)]);
      if (field.auto === "updated" && oldPrint !== fingerprint) value = undefined;
      if (name === key && value !== undefined && usedKeys.has(value)) {
        const message = `this record was given ${name} ${quote(value)}, which another has now; write that ${name} here, and take it from the other`;
        if (match < current.length) conflicts.push({ at: node, message });
        value = undefined;
      }
      hasMadeUp ||= value === undefined;
      if (field.auto === "increment")
        value ??= field.type === "bigint" ? String(++highest) : Number(++highest);
      record[name] = values[storedName(name, field)] = value ?? record[name];
      if (name === key && keyless.size > 0) usedKeys.add(record[name]);
    }
    return [fingerprint, values];
  });

  const kept = assignments.filter(([, values]) => Object.keys(values).length > 0);
  if (isDeepStrictEqual(kept, current))
    return { list: { highest, current, former }, hasMadeUp, conflicts };
  const taken = new Set(matches);
  const left = earlier.filter((_, index) => !taken.has(index));
  const list = { highest, current: kept, former: bounded(left, records.length) };
  return { list, hasMadeUp, conflicts };
}

/** The list once the file has all of its values written in. */
export function completed(list: IdList, highest: bigint): IdList {
  const { current, former } = list;
  if (current.length === 0) return { ...list, highest };
  return { highest, current: [], former: bounded([...current, ...former], current.length) };
}

function bounded(former: readonly Assignment[], records: number): Assignment[] {
  return former.slice(0, Math.max(fewestFormer, records));
}
