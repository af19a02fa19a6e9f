import { isDeepStrictEqual } from "node:util";
import type { FormatEvidence, ValueParser } from "../../data/evidence.js";
import {
  type CheckedRead,
  countRecord,
  type Identity,
  identityIn,
  readRecord,
} from "../../data/records.js";
import type { Change } from "../../values/change.js";
import type { Mapping, TextReader } from "../../values/data-node.js";
import type { Fields } from "../../values/field.js";
import { type Json, textOf, type Values } from "../../values/json.js";
import type { Table } from "../../values/table.js";
import { type Collection, singleRecordText } from "./json-document.js";
import { tryAppendScalar, type Member, openContainer, type Parent } from "./json-tree.js";
import { merge } from "./value-editor.js";

/** Thrown if the edited file would not be read back as the intended records. */
export class ReadBackError extends Error {}

/** The records that lack the same automatic field, and the value generated for each. */
interface Unwritten {
  readonly members: Member[];
  readonly values: Json[];
}

/**
 * Applies a table's changes to its file's document, and leaves everything else as it was written.
 */
export class RecordEditor {
  readonly #table: Table;
  readonly #reader: TextReader;
  readonly #collection: Parent;
  readonly #evidence: FormatEvidence;
  readonly #byKey = new Map<Identity, Member>();
  /** The generated values that are not in the file yet, by field. */
  readonly #unwritten = new Map<string, Unwritten>();
  /** The records that have an empty property for such a field. */
  readonly #withBlanks = new Set<Member>();

  constructor(
    table: Table,
    reader: TextReader,
    { parent, records }: Collection,
    read: CheckedRead,
  ) {
    this.#table = table;
    this.#reader = reader;
    this.#collection = parent;
    this.#evidence = read.evidence;
    let index = 0;
    for (const member of records)
      this.#byKey.set(this.#identity(read.records[index++] ?? {}), member);
    for (const { record, missing, hasBlank } of read.incomplete) {
      const member = this.#memberOf(record);
      if (hasBlank) this.#withBlanks.add(member);
      for (const name of missing) {
        const unwritten = this.#unwritten.get(name) ?? { members: [], values: [] };
        unwritten.members.push(member);
        unwritten.values.push(record[name] ?? null);
        this.#unwritten.set(name, unwritten);
      }
    }
  }

  /** The property that holds the list, if the file is an object of lists. */
  get listName(): string | undefined {
    return this.#collection.holder?.name;
  }

  /**
   * Writes the generated values into the document, so that they stay with a record however it is
   * edited.
   */
  writeGeneratedValues(): void {
    for (const [name, { members, values }] of this.#unwritten) {
      const label = this.#table.fields[name]?.column ?? name;
      for (const [index, member] of members.entries()) {
        const value = values[index] ?? null;
        if (this.#withBlanks.has(member) || !tryAppendScalar(member, label, value))
          this.#merge(member, {}, { [name]: value });
      }
    }
    this.#unwritten.clear();
  }

  /**
   * Applies the changes, and reads back the records that they can affect. Returns true if the whole
   * file must be read to tell whether it is still valid.
   */
  apply(changes: readonly Change[]): boolean {
    const evidence = this.#evidence;
    const { examples, givenFields } = evidence;
    const [oldParser, wasEmpty] = [evidence.parser(), this.#collection.members.size === 0];
    const edited = new Map<Member, Values>();
    for (const { before, after } of changes) {
      const member = before ? this.#memberOf(before) : this.#add(after ?? {});
      if (before && !edited.delete(member)) this.#count(member, -1);
      if (after) edited.set(member, after);
      if (after) this.#merge(member, before ?? {}, after);
      else this.#remove(member, before ?? {});
    }
    for (const member of edited.keys()) this.#count(member, 1);

    const parser = evidence.parser();
    for (const [member, record] of edited) this.#expect(member, parser, record);
    // One record can be the evidence for how another is read, as 13/04 is for 03/04.
    if (evidence.hasAmbiguous && !isDeepStrictEqual(examples, evidence.examples))
      for (const member of this.#byKey.values())
        if (!edited.has(member)) this.#expect(member, parser, this.#read(member, oldParser));

    // A list is recognized by its records, and an unknown property can look like a misspelling of a
    // field that no record has. Both can change here.
    const stillGiven = evidence.givenFields;
    const isEmpty = this.#collection.members.size === 0;
    const hasLostField = [...givenFields].some((field) => !stillGiven.has(field));
    return (
      (wasEmpty !== isEmpty && (this.listName ?? this.#table.name) !== this.#table.name) ||
      (evidence.unknownProperties.size > 0 && hasLostField && !isEmpty)
    );
  }

  #identity(record: Values): Identity {
    return identityIn(this.#table, this.#table.key, record);
  }

  #memberOf(record: Values): Member {
    const member = this.#byKey.get(this.#identity(record));
    if (!member) throw new Error(`A record of ${this.#table.name} is not in its file`);
    return member;
  }

  #merge(member: Member, before: Values, after: Values): void {
    const object = openContainer(member);
    if (!object) throw new Error(`A record of ${this.#table.name} is not an object in its file`);
    merge(object, this.#ownFields(), before, after);
    member.value = object.toString();
  }

  /** A record that is nested under its key does not repeat it. */
  #ownFields(): Fields {
    const { fields, key } = this.#table;
    if (this.#collection.isList) return fields;
    return Object.fromEntries(Object.entries(fields).filter(([name]) => !key.includes(name)));
  }

  #add(record: Values): Member {
    const names = this.#collection.isList
      ? [undefined]
      : this.#table.key.map((name) => textOf(record[name] ?? ""));
    let parent = this.#collection;
    for (const name of names.slice(0, -1)) {
      const existing = [...parent.members].find((member) => member.name === name);
      const group = openContainer(existing ?? parent.add(name, {}));
      if (!group) throw new Error(`${name} is not an object in the file`);
      parent = group;
    }
    const member = parent.add(names.at(-1), {});
    this.#byKey.set(this.#identity(record), member);
    return member;
  }

  #remove(member: Member, record: Values): void {
    this.#byKey.delete(this.#identity(record));
    // A key group is removed together with its last record.
    for (let gone: Member | undefined = member; gone; gone = gone.owner.holder) {
      gone.owner.remove(gone);
      if (gone.owner === this.#collection || gone.owner.members.size > 0) break;
    }
  }

  #nodeOf(member: Member): Mapping {
    const [node] = this.#reader(singleRecordText(member), this.#table, refuse).records;
    if (node?.kind !== "mapping") throw new ReadBackError("a record would not be found");
    return node;
  }

  #count(member: Member, weight: 1 | -1): void {
    countRecord(this.#table, this.#nodeOf(member), this.#evidence, weight, refuse);
  }

  #read(member: Member, parser: ValueParser): Values {
    return readRecord(this.#table, this.#nodeOf(member), parser, refuse).record;
  }

  #expect(member: Member, parser: ValueParser, record: Values): void {
    if (!isDeepStrictEqual(this.#read(member, parser), record))
      throw new ReadBackError("a record would be read as different values");
  }
}

function refuse(_at: unknown, message: string): never {
  throw new ReadBackError(message);
}
