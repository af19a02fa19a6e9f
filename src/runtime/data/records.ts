import { nearest } from "../text/nearest.js";
import { quote, joinList } from "../text/wording.js";
import { Checker } from "../values/check.js";
import { uniqueKeyOf } from "../values/compare.js";
import type {
  Content,
  Finding,
  Mapping,
  Parsed,
  Reader,
  Report,
  Span,
} from "../values/data-node.js";
import { isRequired, mapFields } from "../values/field.js";
import type { Values } from "../values/json.js";
import { withAutoValues } from "../values/record-changes.js";
import { isDeleted, type Table, uniqueGroups } from "../values/table.js";
import { assignValues, type IncompleteRecord } from "./assignment.js";
import { contentOf } from "./content.js";
import { positionAt } from "./decode.js";
import { Drafter } from "./drafts.js";
import { FormatEvidence, type ValueParser } from "./evidence.js";
import { type IdLists, listIn } from "./id-lists.js";

export interface DataRead {
  readonly text: string;
  readonly sheet?: string | undefined;
  /** The records. Empty if there is an error, because a load is all or nothing. */
  readonly records: Values[];
  /** The offset of each record in the text, and of their list if they have one. */
  readonly starts: number[];
  readonly listStart?: number | undefined;
  readonly errors: Finding[];
  readonly warnings: Finding[];
}

/** A file's records before ids are assigned, with the other results of reading it. */
export interface CheckedRead extends DataRead {
  readonly parsed: Parsed;
  readonly evidence: FormatEvidence;
  readonly incomplete: readonly IncompleteRecord[];
}

export const maxDataFileBytes = 20 * 2 ** 20;
const maxErrors = 20;

interface ReadOptions {
  /** The contents of the id file. Without it, records are numbered in file order. */
  readonly ids?: IdLists | undefined;
}

/** Reads the records of a data file, and checks them as a create would. */
export function readRecords(
  bytes: Uint8Array,
  reader: Reader,
  table: Table,
  options?: ReadOptions,
): DataRead {
  return readContent(contentOf(bytes, reader), table, options);
}

export function readContent(content: Content, table: Table, { ids }: ReadOptions = {}): DataRead {
  const read = checkRecords(content, table);
  const { text, sheet, records, starts, listStart, errors, warnings } = read;
  errors.push(...assignValues(table, read, ids && listIn(ids, read.parsed).list).conflicts);
  return errors.length > 0
    ? { text, sheet, records: [], starts: [], errors, warnings }
    : { text, sheet, records, starts, listStart, errors, warnings };
}

/**
 * Makes two passes over the records, the first to collect evidence, so that only one draft is in
 * memory at a time. A part of a file may be given the `parser` of the whole.
 */
export function checkRecords(content: Content, table: Table, given?: ValueParser): CheckedRead {
  const { text, sheet } = content;
  const [errors, warnings]: [Finding[], Finding[]] = [[], []];
  const report: Report = (at, message) => {
    const repeated = () => errors.some((it) => it.at.start === at.start && it.message === message);
    if (errors.length < maxErrors && !repeated()) errors.push({ at, message });
  };
  const parsed = content.parse(table, report);
  warnings.push(...(parsed.warnings ?? []).slice(0, maxErrors));
  const evidence = new FormatEvidence(parsed.mayUseDecimalCommas ?? false);
  const nodes = parsed.records.filter((node): node is Mapping => {
    if (node.kind === "mapping") countRecord(table, node, evidence, 1, report);
    else report(node, "expected a record, as an object");
    return node.kind === "mapping";
  });
  const unmatched = reportUnmatched(evidence, table, nodes[0], report, warnings);

  const parser = given ?? evidence.parser();
  const [records, incomplete]: [Values[], IncompleteRecord[]] = [[], []];
  const firstWith = new Map<Identity, Span>();
  const groups = uniqueGroups(table);
  for (const node of nodes) {
    if (errors.length >= maxErrors) break;
    const { record, missing, hasBlank } = readRecord(table, node, parser, report, unmatched);
    for (const group of groups) {
      if (group !== table.key && isDeleted(table, record)) continue;
      const identity = identityIn(table, group, record);
      const duplicate = identity === undefined ? undefined : firstWith.get(identity);
      if (identity !== undefined && !duplicate) firstWith.set(identity, node);
      if (!duplicate) continue;
      const values = joinList(
        group.map((name) => `${name} ${quote(record[name])}`),
        "and",
      );
      report(node, `line ${positionAt(text, duplicate.start).line} already has ${values}`);
    }
    records.push(record);
    // Most records lack the same values, and can share one list of them.
    const previous = incomplete.at(-1)?.missing;
    if (missing.length > 0)
      incomplete.push({
        record,
        node,
        hasBlank,
        missing: previous?.join() === missing.join() ? previous : missing,
      });
  }
  errors.sort((a, b) => a.at.start - b.at.start);
  const common = { text, sheet, errors, warnings, parsed, evidence };
  if (errors.length > 0) return { ...common, records: [], starts: [], incomplete: [] };
  const starts = nodes.map(({ start }) => start);
  return { ...common, records, starts, incomplete, listStart: parsed.listStart };
}

export type Identity = string | number | undefined;

/**
 * Returns a value that is equal for records that agree on a group of fields. A single numeric key
 * is used as it is, which saves memory.
 */
export function identityIn(table: Table, group: readonly string[], record: Values): Identity {
  const id = group === table.key && group.length === 1 ? record[group[0] ?? ""] : undefined;
  return typeof id === "number" ? id : uniqueKeyOf(table.fields, group, record);
}

export function countRecord(
  table: Table,
  node: Mapping,
  evidence: FormatEvidence,
  weight: 1 | -1,
  report: Report,
): void {
  const drafter = new Drafter(report);
  drafter.draft(table.fields, node);
  evidence.count(drafter, weight);
}

/** The fields in `reported` have been reported for the whole file. */
export function readRecord(
  table: Table,
  node: Mapping,
  parser: ValueParser,
  report: Report,
  reported?: ReadonlySet<string>,
): Omit<IncompleteRecord, "node"> {
  const drafter = new Drafter(report);
  const { values, places } = drafter.draft(table.fields, node);
  const ambiguous: (Span | undefined)[] = [];
  for (const [field, slots] of drafter.columns) {
    for (const slot of slots) {
      const reading = parser(field, slot.scalar);
      slot.fill("value" in reading ? reading.value : slot.scalar.text);
      if ("value" in reading) continue;
      report(slot.scalar, `${slot.path}: ${reading.ambiguity}`);
      ambiguous.push(slot.scalar);
    }
  }
  const checker = new Checker("new");
  const record = checker.object(table.fields, withAutoValues(table, values));
  for (const { path, message } of checker.problems) {
    const at = places.get(path);
    if (!reported?.has(path) && !ambiguous.includes(at)) report(at ?? node, `${path}: ${message}`);
  }
  // An explicit null differs from an absent property: it also suppresses the default.
  const isEmptied = (name: string) =>
    table.fields[name]?.optional && places.get(name)?.kind === "null";
  const missing = Object.keys(table.fields).filter(
    (name) => table.fields[name]?.auto && values[name] === undefined && !isEmptied(name),
  );
  return {
    record: mapFields(record, (value, name) => (isEmptied(name) ? undefined : value)),
    missing,
    hasBlank: missing.some((name) => places.has(name)),
  };
}

/** Reports properties without a field, and required fields without a property. Returns the latter. */
function reportUnmatched(
  { unknownProperties, givenFields }: FormatEvidence,
  table: Table,
  first: Span | undefined,
  report: Report,
  warnings: Finding[],
): Set<string> {
  const reported = new Set<string>();
  for (const [name, { key, candidates }] of unknownProperties) {
    if (warnings.length >= maxErrors) break;
    const unfilled = Object.entries(candidates).filter(
      ([, field]) => !givenFields.has(field) && !field.auto,
    );
    const [suggestion] = nearest(
      key.text,
      unfilled.map(([it]) => it),
    );
    const subject = name === "" ? "a column without a header" : quote(name);
    if (suggestion === undefined)
      warnings.push({ at: key, message: `${subject} is not a field, so it is not loaded` });
    else
      report(
        key,
        `${subject} is not a field; if it holds ${suggestion}, rename it or set that field's \`column\``,
      );
    if (suggestion !== undefined) reported.add(suggestion);
  }
  for (const [name, field] of Object.entries(table.fields)) {
    if (
      !first ||
      field.fields ||
      !isRequired(field) ||
      givenFields.has(field) ||
      reported.has(name)
    )
      continue;
    report(first, `no record has ${field.column ?? name}, which is required`);
    reported.add(name);
  }
  return reported;
}
