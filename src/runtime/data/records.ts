import { type Table, uniqueGroups } from "../store/table.js";
import { withAutomatic } from "../store/writes.js";
import { nearest } from "../text/nearest.js";
import { quote, series } from "../text/wording.js";
import { Checker } from "../values/check.js";
import { identityOf } from "../values/compare.js";
import { isNumeric, isRequired, mapFields } from "../values/field.js";
import { textOf, type Values } from "../values/json.js";
import { decode, encodingAdvice, positionAt } from "./decode.js";
import { type Draft, Drafter } from "./drafts.js";
import type { Reader, Report, Span } from "./node.js";
import { marksShownBy } from "./numbers.js";
import { spellerFor, writtenByHand } from "./spellings.js";

export interface Finding {
  readonly at: Span;
  readonly message: string;
}

export interface DataRead {
  readonly text: string;
  /** Empty when there is an error: a load is all or nothing. */
  readonly records: Values[];
  /** Where each record starts in the text, and their list if they have one. */
  readonly starts: number[];
  readonly listStart?: number | undefined;
  readonly errors: Finding[];
  readonly warnings: Finding[];
}

export const largestDataFile = 20 * 2 ** 20;
const mostErrors = 20;

/** The records of a data file, checked as a create would check them. A part of one is not numbered. */
export function readRecords(
  bytes: Uint8Array,
  reader: Reader,
  table: Table,
  { isPart = false } = {},
): DataRead {
  const { text, faultAt } = decode(bytes);
  const read: DataRead = { text, records: [], starts: [], errors: [], warnings: [] };
  const { errors } = read;
  const report: Report = (at, message) => {
    const repeated = () => errors.some((it) => it.at.start === at.start && it.message === message);
    if (errors.length < mostErrors && !repeated()) errors.push({ at, message });
  };
  if (faultAt !== undefined) report({ start: faultAt, end: faultAt + 1 }, encodingAdvice);
  else if (text === "") report({ start: 0, end: 0 }, "the file is empty");
  if (errors.length > 0) return read;

  const parsed = reader(text, table, report);
  const drafter = new Drafter(report);
  const drafts = parsed.records.flatMap((node) => {
    if (node.kind === "mapping") return [drafter.draft(table.fields, node)];
    report(node, "expected a record, as an object");
    return [];
  });
  const unmatched = reportUnmatched(drafter, table, drafts[0], report, read.warnings);
  const doubted = spell(drafter, parsed.mayUseDecimalCommas ?? false, report);

  const records: Values[] = [];
  const firstWith = new Map<string, Draft>();
  for (const draft of drafts) {
    if (errors.length >= mostErrors) break;
    const checker = new Checker("new");
    const record = checker.object(table.fields, withAutomatic(table, draft.values));
    for (const { path, message } of checker.problems) {
      const at = draft.places.get(path);
      if (!unmatched.has(path) && !doubted.has(at)) report(at ?? draft.at, `${path}: ${message}`);
    }
    for (const group of uniqueGroups(table)) {
      const identity = identityOf(table.fields, group, record);
      const twin = identity === undefined ? undefined : firstWith.get(identity);
      if (identity !== undefined && !twin) firstWith.set(identity, draft);
      if (!twin) continue;
      const values = series(
        group.map((name) => `${name} ${quote(record[name])}`),
        "and",
      );
      report(draft.at, `line ${positionAt(text, twin.at.start).line} already has ${values}`);
    }
    // A null that is written out says more than an absent property: not even the default.
    const isEmptied = (name: string) =>
      table.fields[name]?.optional && draft.places.get(name)?.kind === "null";
    records.push(mapFields(record, (value, name) => (isEmptied(name) ? undefined : value)));
  }
  errors.sort((a, b) => a.at.start - b.at.start);
  if (errors.length > 0) return read;
  return {
    ...read,
    records: isPart ? records : numbered(table, records),
    starts: drafts.map(({ at }) => at.start),
    listStart: parsed.listStart,
  };
}

/** Records without an automatic key get the numbers after the highest that the file has. */
function numbered({ key: [name = ""], fields }: Table, records: Values[]): Values[] {
  const field = fields[name];
  if (field?.auto !== "increment") return records;
  let last = records
    .map((record) => BigInt(textOf(record[name] ?? 0)))
    .reduce((most, id) => (id > most ? id : most), 0n);
  return records.map((record) =>
    name in record
      ? record
      : { [name]: field.type === "bigint" ? String(++last) : Number(++last), ...record },
  );
}

/** Reports properties without a field, and required fields without a property. Returns the latter. */
function reportUnmatched(
  drafter: Drafter,
  table: Table,
  first: Draft | undefined,
  report: Report,
  warnings: Finding[],
): Set<string> {
  const explained = new Set<string>();
  for (const [name, { key, among }] of drafter.strays) {
    if (warnings.length >= mostErrors) break;
    const unfilled = Object.entries(among).filter(
      ([, field]) => !drafter.seen.has(field) && !field.auto,
    );
    const [meant] = nearest(
      key.text,
      unfilled.map(([it]) => it),
    );
    const subject = name === "" ? "a column without a header" : quote(name);
    if (meant === undefined)
      warnings.push({ at: key, message: `${subject} is not a field, so it is not loaded` });
    else
      report(
        key,
        `${subject} is not a field; if it holds ${meant}, rename it or set that field's \`column\``,
      );
    if (meant !== undefined) explained.add(meant);
  }
  for (const [name, field] of Object.entries(table.fields)) {
    if (
      !first ||
      field.fields ||
      !isRequired(field) ||
      drafter.seen.has(field) ||
      explained.has(name)
    )
      continue;
    report(first.at, `no record has ${field.column ?? name}, which is required`);
    explained.add(name);
  }
  return explained;
}

/** Fills in every scalar. Returns those whose meaning is in doubt. */
function spell(
  { columns }: Drafter,
  mayUseDecimalCommas: boolean,
  report: Report,
): Set<Span | undefined> {
  const numbers = [...columns].flatMap(([field, slots]) =>
    isNumeric(field) ? slots.map((it) => it.scalar) : [],
  );
  const habits = { marks: marksShownBy(writtenByHand(numbers)), mayUseDecimalCommas };
  const doubted = new Set<Span | undefined>();
  for (const [field, slots] of columns) {
    const speller = spellerFor(
      field,
      slots.map(({ scalar }) => scalar),
      habits,
    );
    for (const slot of slots) {
      const reading = speller(slot.scalar);
      slot.fill("value" in reading ? reading.value : slot.scalar.text);
      if ("value" in reading) continue;
      report(slot.scalar, `${slot.path}: ${reading.doubt}`);
      doubted.add(slot.scalar);
    }
  }
  return doubted;
}
