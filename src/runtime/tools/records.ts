import { ToolError } from "../common/errors.js";
import { notFoundText } from "../store/lookups.js";
import { readNoteOf, writeNoteOf } from "../store/notes.js";
import type { UpsertResult } from "../store/repository.js";
import type { AnyCondition } from "../values/condition.js";
import type { Fields } from "../values/field.js";
import { type ObjectSchema, objectSchema } from "../values/json-schema.js";
import type { Values } from "../values/json.js";
import type { Table } from "../values/table.js";
import type { Format, PagedBy } from "./child-list.js";
import { fitList, listSchema } from "./list.js";
import { fitRecord } from "./record.js";
import type { Output } from "./tool.js";
import { jsonLength } from "./truncate.js";
import { View } from "./view.js";

// The outputs of an upsert, and of the tools with `many`.

export interface RecordsOptions {
  /** Default: every field. */
  readonly returns?: readonly string[];
  /** Default: `table`. */
  readonly format?: Format;
}

const maxNamedItems = 10;

function viewOf(table: Table, { returns, format }: RecordsOptions, paths = returns): View {
  return new View(table, paths, { format, isExplicit: returns !== undefined });
}

/** The name under which an upsert says whether it made the record. */
export function createdFlagOf(fields: object): string {
  return Object.hasOwn(fields, "created") ? "_created" : "created";
}

function withFlag(schema: ObjectSchema, flag: string): ObjectSchema {
  const { properties, required = [] } = schema;
  return objectSchema({ ...properties, [flag]: { type: "boolean" } }, [...required, flag]);
}

export function upsertedRecord(
  table: Table,
  options: RecordsOptions = {},
): Output<UpsertResult<Values>> {
  const view = viewOf(table, options);
  const flag = createdFlagOf(view.fields);
  return {
    schema: withFlag(view.schema, flag),
    schemaWithout: (...masks) => withFlag(view.schemaWithout(...masks), flag),
    present({ record, created }, maxChars, pagedBy) {
      const note = writeNoteOf(record) ?? readNoteOf(record);
      return fitRecord(
        view.fields,
        { ...view.show(record), [flag]: created },
        maxChars,
        note,
        pagedBy,
      );
    },
  };
}

interface Listing {
  readonly records: readonly Values[];
  /** What each row has besides its record. */
  readonly extras?: readonly Values[];
  readonly notes?: readonly string[];
}

function listOutput<Result>(
  table: Table,
  options: RecordsOptions & {
    readonly writes: boolean;
    readonly hasFlag?: boolean;
    readonly paths?: readonly string[];
  },
  listingOf: (result: Result, flag: string) => Listing,
): Output<Result> {
  const { format = "table", writes, hasFlag, paths } = options;
  const view = viewOf(table, options, paths);
  const flag = createdFlagOf(view.fields);
  const flagField: Fields = hasFlag ? { [flag]: { type: "boolean" } } : {};
  const schemaWithout = (hidden: readonly string[], partial?: readonly string[]) => {
    const item = view.schemaWithout(hidden, partial);
    // A row may be cut down to its key.
    return listSchema(
      format,
      objectSchema((hasFlag ? withFlag(item, flag) : item).properties ?? {}, []),
      false,
    );
  };
  function present(result: Result, maxChars: number, pagedBy?: PagedBy): Values {
    const { records, extras = [], notes = [] } = listingOf(result, flag);
    const remarks = records.flatMap((it, at) => {
      const note = writeNoteOf(it);
      return note === undefined ? (readNoteOf(it) ?? []) : `items[${at}]: ${note}`;
    });
    const distinct = [...new Set([...notes, ...remarks])];
    const shown = records.map((it, at) => ({ ...view.show(it), ...extras[at] }));
    // A role's hidden fields are in no record, and must not be named as columns either.
    const used = Object.entries({ ...view.fields, ...flagField }).filter(([name]) =>
      shown.some((it) => it[name] !== undefined),
    );
    const fit = (columns: typeof used, lead: readonly string[], limit: number) => {
      const fields = Object.fromEntries(columns);
      const rows = shown.map((it) => Object.fromEntries(columns.map(([name]) => [name, it[name]])));
      const trailer = (count: number) => {
        const cut =
          count < rows.length ? [`These are only the first ${count} of ${rows.length}.`] : [];
        const more = distinct.length - maxNamedItems;
        const rest = more > 0 ? [`And ${more} more.`] : [];
        return { hint: [...lead, ...cut, ...distinct.slice(0, maxNamedItems), ...rest].join(" ") };
      };
      return fitList({ fields, records: rows, trailer, pagedBy }, format, limit);
    };
    const whole = fit(used, [], writes ? Infinity : maxChars);
    if (jsonLength(whole) <= maxChars || !writes) return whole;
    // A write must not be repeated to see the rest, so each record keeps at least its key.
    const keys = used.filter(
      ([name]) => table.key.includes(name) || Object.hasOwn(flagField, name),
    );
    const done = `All ${records.length} were written`;
    return keys.length > 0 && records.length > 1
      ? fit(keys, [`${done}, but are too long to show whole.`], maxChars)
      : fit(used, [`${done}.`], maxChars);
  }
  return { schema: schemaWithout([]), schemaWithout, present };
}

export function deletedRecords(table: Table, options: RecordsOptions = {}): Output<Values[]> {
  const paths = Object.keys(table.fields);
  return listOutput(table, { ...options, writes: true, paths }, (records: Values[]) => ({
    records,
  }));
}

/** The output of a create or an update with `many`. */
export function writtenRecords(table: Table, options: RecordsOptions = {}): Output<Values[]> {
  return listOutput(table, { ...options, writes: true }, (records: Values[]) => ({ records }));
}

export function upsertedRecords(
  table: Table,
  options: RecordsOptions = {},
): Output<UpsertResult<Values>[]> {
  return listOutput(
    table,
    { ...options, writes: true, hasFlag: true },
    (results: UpsertResult<Values>[], flag) => ({
      records: results.map(({ record }) => record),
      extras: results.map(({ created }) => ({ [flag]: created })),
    }),
  );
}

export interface Found {
  readonly records: Values[];
  /** A sentence for each key that found nothing. */
  readonly notes: string[];
}

/** Pairs the keys of a get with `many` with what was read for them. It fails only if none was found. */
export async function findEach<Key extends Values>(
  table: Table,
  keys: readonly Key[],
  read: (keys: readonly Key[]) => Promise<(Values | undefined)[]>,
  where: readonly AnyCondition[] = [],
): Promise<Found> {
  const results = await read(keys);
  const notes = keys.flatMap((key, at) =>
    results[at] ? [] : [`items[${at}]: ${notFoundText(table, key, where)}`],
  );
  if (notes.length === keys.length)
    throw new ToolError("not_found", notes.slice(0, maxNamedItems).join("\n"));
  return { records: results.filter((it) => it !== undefined), notes };
}

export function foundRecords(table: Table, options: RecordsOptions = {}): Output<Found> {
  return listOutput(table, { ...options, writes: false }, (it: Found) => it);
}
