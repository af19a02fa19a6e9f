import { isDeepStrictEqual } from "node:util";
import { quote } from "../text/wording.js";
import type { Finding, Mapping } from "../values/data-node.js";
import { type Field, isNumberInString } from "../values/field.js";
import { type Json, textOf, type Values } from "../values/json.js";
import { parseScalar } from "../values/scalars.js";
import type { Table } from "../values/table.js";
import { fingerprintOf, matchRecords } from "./fingerprints.js";
import {
  type Assignment,
  assignmentOf,
  emptyList,
  fingerprintIn,
  type IdList,
  valuesIn,
} from "./id-lists.js";

/** Former assignments are kept up to this many, or one for each record if that is more. */
const minFormerLimit = 1000;

/** A record whose file lacks some of its automatic values. */
export interface IncompleteRecord {
  readonly record: Values;
  readonly node: Mapping;
  readonly missing: readonly string[];
  /** Whether the file has an empty property for one of the missing values. */
  readonly hasBlank: boolean;
}

export interface AssignResult {
  readonly list: IdList;
  /** Whether a value was newly generated, so that no other server knows it. */
  readonly hasGenerated: boolean;
  readonly conflicts: readonly Finding[];
}

/** Returns the name of the auto-increment key field, if there is one. */
export function incrementOf({ key: [name = ""], fields }: Table): string | undefined {
  return fields[name]?.auto === "increment" ? name : undefined;
}

export function highestId(table: Table, records: readonly Values[], minimum: bigint): bigint {
  const name = incrementOf(table);
  if (name === undefined) return minimum;
  return records.reduce((max, record) => {
    const id = BigInt(textOf(record[name] ?? 0));
    return id > max ? id : max;
  }, minimum);
}

/** Returns a field's name in the id file. It is the same for two specs that share a data file. */
function storedName(name: string, { auto, column }: Field): string {
  return auto === "increment" ? "#" : encodeURIComponent(column ?? name);
}

/**
 * Gives each incomplete record the automatic values that it had before, or else new ones. New ids
 * continue from the highest ever used. Without `known`, no record is remembered.
 */
export function assignValues(
  table: Table,
  { records, incomplete }: { records: readonly Values[]; incomplete: readonly IncompleteRecord[] },
  known: IdList | undefined,
): AssignResult {
  const { current, former, highest: knownHighest } = known ?? emptyList;
  const earlier = [...current, ...former];
  const fingerprints = known ? incomplete.map(({ node }) => fingerprintOf(node)) : [];
  const matches = matchRecords(table, fingerprints, earlier.map(fingerprintIn), current.length);

  const [key = ""] = table.key;
  // An earlier attempt may already have assigned ids to these records.
  const lacksKey = ({ missing }: IncompleteRecord) => missing.includes(key);
  if (incrementOf(table)) for (const it of incomplete) if (lacksKey(it)) it.record[key] = undefined;
  const ownKeys = new Set<Json | undefined>();
  if (earlier.length > 0 && incomplete.some(lacksKey)) {
    let next = 0;
    for (const record of records) {
      const own = incomplete[next]?.record === record ? incomplete[next++] : undefined;
      if (!own || !lacksKey(own)) ownKeys.add(record[key]);
    }
  }
  let highest = highestId(table, records, knownHighest);
  let hasGenerated = false;
  const [kept, conflicts]: [Assignment[], Finding[]] = [[], []];

  for (const [index, { record, node, missing }] of incomplete.entries()) {
    const match = matches[index] ?? Infinity;
    const [fingerprint = "", old = ""] = [fingerprints[index], earlier[match]];
    const values = valuesIn(old);
    for (const name of missing) {
      const field = table.fields[name];
      // A version starts at 1 every time.
      if (!field || field.auto === "version") continue;
      let value = parseScalar(field, values.get(storedName(name, field)));
      if (field.auto === "updated" && fingerprintIn(old) !== fingerprint) value = undefined;
      if (name === key && value !== undefined && ownKeys.has(value)) {
        const message = `this record was given ${name} ${quote(value)}, which another has now; write that ${name} here, and take it from the other`;
        if (match < current.length) conflicts.push({ at: node, message });
        value = undefined;
      }
      hasGenerated ||= value === undefined;
      if (field.auto === "increment")
        value ??= isNumberInString(field) ? String(++highest) : Number(++highest);
      record[name] = value ?? record[name];
      values.set(storedName(name, field), textOf(record[name] ?? ""));
    }
    if (!known || values.size === 0) continue;
    const assignment = assignmentOf(fingerprint, values);
    kept.push(assignment === old ? old : assignment);
  }

  if (isDeepStrictEqual(kept, current))
    return { list: { highest, current, former }, hasGenerated, conflicts };
  const taken = new Set(matches);
  const unmatched = earlier.filter((_, index) => !taken.has(index));
  // A file that is briefly truncated must get all of its ids back.
  const limit = Math.max(records.length, current.length, former.length);
  const list = { highest, current: kept, former: trimFormer(unmatched, limit) };
  return { list, hasGenerated, conflicts };
}

/** Returns the list as it is after all generated values have been written into the data file. */
export function markAllWritten(list: IdList, highest: bigint): IdList {
  const { current, former } = list;
  if (current.length === 0) return { ...list, highest };
  const limit = Math.max(current.length, former.length);
  return { highest, current: [], former: trimFormer([...current, ...former], limit) };
}

function trimFormer(former: readonly Assignment[], records: number): Assignment[] {
  return former.slice(0, Math.max(minFormerLimit, records));
}
