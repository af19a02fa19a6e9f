import type { Values } from "../values/json.js";

// A write note tells the caller that a write had an unusual outcome. It is kept beside the record,
// so that handlers get the record's fields and nothing else.
const notes = new WeakMap<Values, string>();

export function writeNoteOf(record: Values): string | undefined {
  return notes.get(record);
}

export function withWriteNote(record: Values, note: string | undefined): Values {
  if (note !== undefined) notes.set(record, note);
  return record;
}
