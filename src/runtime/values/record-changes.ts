import { Checker } from "./check.js";
import { type Field, type Fields, mapFields } from "./field.js";
import { newId } from "./ids.js";
import { isValues, type Json, type Values } from "./json.js";
import { parsePath } from "./path-parser.js";
import { rootOf, valueAt, withValueAt } from "./paths.js";
import type { Table } from "./table.js";
import { now, timeFor } from "./time.js";

function autoValue(field: Field, time: string): Json | undefined {
  const { auto } = field;
  if (auto === undefined || auto === "increment") return undefined;
  if (auto === "created" || auto === "updated") return timeFor(field, time);
  return auto === "version" ? 1 : newId(auto, field.length);
}

/** Fills in the `auto` fields, except an auto-increment key, which the database assigns. */
export function withAutoValues(table: Table, given: Values): Values {
  const time = now();
  const filled = mapFields(table.fields, (field, name) => given[name] ?? autoValue(field, time));
  return { ...given, ...filled };
}

/** Validates the input of a create, and returns the record to store. */
export function newRecord(table: Table, given: Values): Values {
  const checker = new Checker("new");
  const record = checker.object(table.fields, withAutoValues(table, given));
  refuseSoftDelete(table, given, checker);
  checker.throwIfInvalid();
  return record;
}

/** Like `newRecord`, but the `pending` fields may still lack their values. */
export function draftRecord(table: Table, given: Values, pending: readonly string[]): Values {
  const fields = mapFields(table.fields, (field, name) =>
    pending.includes(name) ? { ...field, optional: true } : field,
  );
  return newRecord({ ...table, fields }, given);
}

/** Setting the field would skip what a delete does for the records that refer to this one. */
function refuseSoftDelete({ softDelete }: Table, given: Values, checker: Checker): void {
  if (softDelete !== undefined && given[softDelete] !== undefined)
    checker.report(softDelete, "is set only by a delete");
}

/** Returns the fields of a new record that the database may fill in. */
export function databaseFilledFields({ fields, isUnmanaged }: Table, record: Values): string[] {
  return Object.keys(fields).filter(
    (name) => record[name] === undefined && (isUnmanaged || fields[name]?.auto === "increment"),
  );
}

/**
 * Returns the top-level fields that an update writes, with `undefined` for those that it clears.
 */
export function changedValues(
  table: Table,
  stored: Values,
  changes: Values,
  clear: readonly string[],
): Values {
  const checker = new Checker("changed");
  refuseSoftDelete(table, changes, checker);
  let record = mergeChanges(table.fields, stored, changes);
  for (const path of clear) {
    if (!parsePath(table, path).last.field.optional)
      checker.report(path, "is required, so it cannot be cleared");
    if (valueAt(changes, path) !== undefined)
      checker.report(path, "is both given and named in clear; choose one");
    record = withValueAt(record, path, undefined);
  }

  const given = Object.keys(changes).filter((name) => changes[name] !== undefined);
  const touched = new Set([...given, ...clear.map(rootOf)]);
  for (const name of table.key) {
    // A caller may pass a whole record back, including its unchanged key.
    if (touched.delete(name) && record[name] !== stored[name])
      checker.report(name, "is part of the key, which never changes");
  }
  const time = now();
  for (const [name, field] of Object.entries(table.fields)) {
    if (field.auto !== "updated" && field.auto !== "version") continue;
    // Another program may have left the version empty.
    const value = field.auto === "updated" ? timeFor(field, time) : Number(stored[name] ?? 0) + 1;
    record = { ...record, [name]: value };
    touched.add(name);
  }

  // Untouched fields are not checked: a limit tightened since they were stored must not block this.
  const fields = mapFields(table.fields, (field, name) => (touched.has(name) ? field : undefined));
  const pickTouched = (values: Values) =>
    Object.fromEntries([...touched].map((name) => [name, values[name]]));
  const values = checker.object(fields, pickTouched(record));
  checker.throwIfInvalid();
  return pickTouched(values);
}

function mergeChanges(fields: Fields, stored: Values, changes: Values): Values {
  const result = { ...stored };
  for (const [name, change] of Object.entries(changes)) {
    const parts = fields[name]?.fields;
    const old = stored[name];
    if (parts && isValues(old) && isValues(change)) result[name] = mergeChanges(parts, old, change);
    else if (change !== undefined) result[name] = change;
  }
  return result;
}
