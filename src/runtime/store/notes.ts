import type { Values } from "../values/json.js";

// Notes for the caller are kept beside a record, so that handlers get its fields and nothing else.

/** These say that a write had an unusual outcome. */
const writeNotes = new WeakMap<Values, string>();
/** These say that a computed field has skipped unreadable values. */
const readNotes = new WeakMap<Values, string>();

export function writeNoteOf(record: Values): string | undefined {
  return writeNotes.get(record);
}

export function withWriteNote(record: Values, note: string | undefined): Values {
  if (note !== undefined) writeNotes.set(record, note);
  return record;
}

export function readNoteOf(record: Values): string | undefined {
  return readNotes.get(record);
}

export function withReadNote(record: Values, note: string | undefined): Values {
  if (note) readNotes.set(record, note);
  return record;
}
