import { writeFileSync } from "node:fs";
import { basename, isAbsolute, resolve } from "node:path";
import type { Draft } from "../../import/draft.js";
import { defaultStyle } from "../../import/entities.js";
import type { Source } from "../../import/source.js";
import { toRecorded, digestOf } from "../../import/update/digests.js";
import { type LastImport, printRecord, recordFileOf } from "../../import/update/record.js";
import { keysOf, treeOf } from "../../import/update/tree.js";
import type { Imported, ImportOptions } from "../import-source.js";

/** Returns the name under which a record keeps a source. It is the same on every machine. */
export function labelOf({ kind, location, name }: Source): string {
  return kind === "prisma" ? kind : isAbsolute(location) ? basename(location) : name;
}

export function lastImportOf(
  { kind }: Source,
  draft: Draft,
  { name, write, tools, only, exclude, schema, encoding }: ImportOptions & { name: string },
  { unmatched, absent }: Partial<Record<"unmatched" | "absent", readonly string[]>> = {},
): LastImport {
  const filled = (list: readonly string[] = []) => (list.length > 0 ? [...list] : undefined);
  const spec = treeOf(draft.spec);
  const count = keysOf(spec["entities"]).length;
  return {
    kind,
    options: {
      name,
      write: write || undefined,
      // One more table must not change the style of all tools.
      tools: count > 0 ? (tools ?? defaultStyle(count)) : undefined,
      only: filled(only),
      exclude: filled(exclude),
      schema,
      encoding,
    },
    unmatched: filled(unmatched),
    absent: filled(absent),
    shown: filled([...new Set([...draft.omissions, ...(draft.steps ?? [])])].map(digestOf)),
    draft: toRecorded(spec),
  };
}

/** Writes the record of a new spec, over any that a deleted spec left, and returns its path from the root. */
export function writeFirstRecord(root: string, imported: Imported): string {
  const { source, draft, options, server: name, files } = imported;
  const path = recordFileOf(files[0]?.[0] ?? "");
  const last = lastImportOf(source, draft, { ...options, name });
  writeFileSync(resolve(root, path), printRecord({ [labelOf(source)]: last }));
  return path;
}
