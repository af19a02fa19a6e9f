import type { Attachment } from "../runtime/schema/layout.js";

/** Those of `all` that are not among the others. */
export function lacking(all: readonly Attachment[], others: readonly Attachment[]): Attachment[] {
  const known = new Set(others.map(({ create }) => create));
  return all.filter(({ create }) => !known.has(create));
}
