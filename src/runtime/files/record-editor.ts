import { isDeepStrictEqual } from "node:util";
import { matcherFor } from "../data/names.js";
import type { DataRead } from "../data/records.js";
import type { Change } from "../store/change.js";
import type { Table } from "../store/table.js";
import { identityOf } from "../values/compare.js";
import { type Field, type Fields, isNumeric } from "../values/field.js";
import { isValues, type Json, textOf, type Values } from "../values/json.js";
import { rootOf } from "../values/paths.js";
import type { JsonDocument } from "./json-document.js";
import { Container, type Member } from "./json-tree.js";

/** Makes a table's changes in its file's document, and leaves all else as it was written. */
export class RecordEditor {
  readonly #table: Table;
  /** The list of the records, or the object that they are filed in by key. */
  readonly #collection: Container;
  readonly #byKey = new Map<string | undefined, Container>();

  readonly #records = new Map<string | undefined, Values>();
  #count: number;

  constructor(table: Table, document: JsonDocument, { records, starts, listStart }: DataRead) {
    this.#table = table;
    this.#count = records.length;
    this.#collection =
      (listStart === undefined ? undefined : document.containers.get(listStart)) ?? document.root;
    const automatic = Object.keys(table.fields).filter((name) => table.fields[name]?.auto);
    for (const [index, record] of records.entries()) {
      const object = document.containers.get(starts[index] ?? -1);
      if (!object) throw new Error(`A record of ${table.name} is not in its file`);
      this.#byKey.set(this.#identity(record), object);
      this.#records.set(this.#identity(record), record);
      // Values that were made up at the load are written down, or the next load would make up others.
      const absent = automatic.filter((name) => membersOf(object, table.fields, name).length === 0);
      const before = Object.fromEntries(
        Object.entries(record).filter(([name]) => !absent.includes(name)),
      );
      if (absent.length > 0) merge(object, this.#ownFields(object), before, record);
    }
  }

  apply({ before, after }: Change): void {
    const identity = this.#identity(before ?? after ?? {});
    const object = before ? this.#byKey.get(identity) : this.#newObject(after ?? {});
    if (!object) throw new Error(`A record of ${this.#table.name} is not in its file`);
    this.#count += Number(!before) - Number(!after);
    if (after) {
      this.#records.set(identity, after);
      merge(object, this.#ownFields(object), before ?? {}, after);
      this.#byKey.set(identity, object);
      return;
    }
    this.#byKey.delete(identity);
    // A group that records were filed under goes with the last of them.
    for (let { parent } = object; parent; parent = parent.container.parent) {
      parent.container.remove(parent.member);
      if (parent.container === this.#collection || parent.container.members.size > 0) break;
    }
  }

  /** Whether these are the records that the changes should leave. */
  expects(records: readonly Values[]): boolean {
    const isKnown = (record: Values) =>
      isDeepStrictEqual(record, this.#records.get(this.#identity(record)));
    return (
      records.length === this.#count && (this.#table.key.length === 0 || records.every(isKnown))
    );
  }

  #identity(record: Values): string | undefined {
    return identityOf(this.#table.fields, this.#table.key, record);
  }

  /** A record that is filed by its key does not repeat it. */
  #ownFields(object: Container): Fields {
    const { fields, key } = this.#table;
    if (object.parent?.container.isList) return fields;
    return Object.fromEntries(Object.entries(fields).filter(([name]) => !key.includes(name)));
  }

  #newObject(record: Values): Container {
    const names = this.#collection.isList
      ? [undefined]
      : this.#table.key.map((name) => textOf(record[name] ?? ""));
    return names.reduce((outer, name) => {
      const existing =
        name === undefined ? undefined : [...outer.members].find((member) => member.name === name);
      const { value } = existing ?? outer.add(name, {});
      if (value instanceof Container) return value;
      throw new Error(`${name} is not an object in the file`);
    }, this.#collection);
  }
}

/** The properties that hold a field, or parts of it. */
function membersOf(object: Container, fields: Fields, name: string): Member[] {
  const match = matcherFor(fields);
  return [...object.members].filter(
    (member) => rootOf(match(member.name ?? "")?.path ?? "") === name,
  );
}

function merge(object: Container, fields: Fields, before: Values, after: Values): void {
  for (const [name, field] of Object.entries(fields)) {
    const [old, value] = [before[name], after[name]];
    // Without a property, the next load would bring an emptied field's default back.
    const written = value === undefined && field.default !== undefined ? null : value;
    if (isDeepStrictEqual(old, value)) continue;
    const members = membersOf(object, fields, name);
    const whole = members.find((member) => matcherFor(fields)(member.name ?? "")?.path === name);
    for (const member of members)
      if (member !== whole || written === undefined) object.remove(member);
    if (written === undefined) continue;
    if (whole && members.length === 1) replace(object, whole, field, old, written);
    else if (whole) object.set(whole, stored(field, written));
    else object.add(field.column ?? name, stored(field, written));
  }
}

function replace(
  object: Container,
  member: Member,
  field: Field,
  old: Json | undefined,
  value: Json,
): void {
  const inner = member.value;
  if (inner instanceof Container && field.fields && isValues(old) && isValues(value)) {
    merge(inner, field.fields, old, value);
  } else if (typeof inner === "string" && /^-?\d/.test(inner) && isNumeric(field) && !field.list) {
    // A decimal that stood as a number stays one, with all its digits.
    member.value = textOf(value);
  } else {
    object.set(member, stored(field, value));
    if (field.fields && inner instanceof Container && Array.isArray(old) && Array.isArray(value))
      keepItems(field.fields, [inner, old], [member.value, value]);
  }
}

/** Items keep the properties that the spec does not know: an equal one wherever it moves, a changed one in its place. */
function keepItems(
  fields: Fields,
  [oldList, old]: [Container, Json[]],
  [newList, items]: [Member["value"], Json[]],
): void {
  const written = [...oldList.members].map(({ value }) => value);
  const equals = new Map<string, number[]>();
  for (const [index, item] of old.entries())
    equals.set(JSON.stringify(item), [...(equals.get(JSON.stringify(item)) ?? []), index]);
  const sources = items.map((item) => equals.get(JSON.stringify(item))?.shift());
  const taken = new Set(sources);
  for (const [index, member] of [
    ...(newList instanceof Container ? newList.members : []),
  ].entries()) {
    const source =
      sources[index] ?? (old.length === items.length && !taken.has(index) ? index : -1);
    const [object, before, after] = [written[source], old[source], items[index]];
    if (!(object instanceof Container && isValues(before) && isValues(after))) continue;
    merge(object, fields, before, after);
    member.value = object;
  }
}

/** A value with its parts under their stored names. */
function stored({ fields }: Field, value: Json): Json {
  if (!fields) return value;
  if (Array.isArray(value)) return value.map((item) => stored({ type: "object", fields }, item));
  if (!isValues(value)) return value;
  return Object.fromEntries(
    Object.entries(fields).map(([name, part]) => [
      part.column ?? name,
      value[name] === undefined ? undefined : stored(part, value[name]),
    ]),
  );
}
