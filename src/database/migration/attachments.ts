import { type Attachment, type Ddl, identifier } from "../../runtime/schema/layout.js";
import type { KeptTable } from "./changes.js";

/** Returns the attachments in `all` that are not in `others`. */
export function except(all: readonly Attachment[], others: readonly Attachment[]): Attachment[] {
  const known = new Set(others.map(({ create }) => create));
  return all.filter(({ create }) => !known.has(create));
}

/**
 * Returns the indexes and constraints that stay as they are. One with the same SQL before and after
 * may still be on another table or column, as after a swap. `changed` has the old names of other
 * columns to treat as changed.
 */
export function unchangedAttachments(
  ddl: Ddl,
  { old, next, pairs, dropped }: KeptTable,
  changed: readonly string[],
): Attachment[] {
  if (old.name !== next.name) return [];
  const gone = [
    ...changed,
    ...Object.values(dropped).map(({ name }) => name),
    ...pairs.flatMap((it) => (it.old && it.old.name !== it.next.name ? [it.old.name] : [])),
  ];
  const before = ddl.attachments(old);
  return except(before, except(before, ddl.attachments(next))).filter(({ create }) =>
    gone.every((name) => !create.slice(create.indexOf(" (")).includes(identifier(name))),
  );
}
