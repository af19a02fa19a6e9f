import { createHash } from "node:crypto";
import { basename } from "node:path";
import { splitSheet, withSheet } from "../../runtime/data/workbook/address.js";
import { bare, commentedLike, entriesOf, isTree, plain, type Tree, treeOf } from "./tree.js";

/** The options whose values are the user's data, may hold a password, or are long. */
const digested = ["enum", "either", "default", "example", "description", "title", "url"];

/** The options whose keys are names, not options. */
const named = [
  "entities",
  "tools",
  "fields",
  "relations",
  "input",
  "output",
  "filters",
  "toolsets",
  "apis",
  "headers",
  "query",
];

/** A merge only needs to know whether such a value has changed, which its digest tells. */
export function digestOf(value: unknown): string {
  return `~${createHash("sha256")
    .update(JSON.stringify(plain(value)))
    .digest("hex")
    .slice(0, 12)}`;
}

export function isDigest(value: unknown): boolean {
  return typeof value === "string" && /^~[\da-f]{12}$/.test(value);
}

/** Replaces each value of the digested options, and each of an enum's choices. */
function mapDigested(tree: Tree, change: (value: unknown) => unknown, isNamed = false): Tree {
  const entries = entriesOf(tree).map(([key, written]) => {
    const value = bare(written);
    if (!isNamed && digested.includes(key) && !(key === "url" && isTree(value)))
      return [key, key === "enum" && Array.isArray(value) ? value.map(change) : change(value)];
    const inner =
      isTree(value) && mapDigested(treeOf(value), change, !isNamed && named.includes(key));
    return [key, inner ? commentedLike(written, inner) : written];
  });
  return Object.fromEntries(entries);
}

/** Returns a draft as it is recorded: with digests, and without the paths of files. */
export function toRecorded(draft: Tree): Tree {
  const spec = mapDigested(draft, (it) => (isDigest(it) ? it : digestOf(it)));
  Reflect.deleteProperty(treeOf(spec["storage"]), "path");
  for (const entity of entriesOf(spec["entities"]).map(([, it]) => treeOf(it))) {
    if (typeof entity["data"] !== "string") continue;
    const { path, sheet } = splitSheet(entity["data"]);
    entity["data"] = withSheet(basename(path), sheet);
  }
  return spec;
}

/** Puts back the values that other versions of the spec have. Any other digest equals none of theirs. */
export function fromRecorded(recorded: Tree, others: readonly Tree[]): Tree {
  const values = new Map<unknown, unknown>();
  for (const spec of others) mapDigested(spec, (it) => values.set(digestOf(it), plain(it)));
  return mapDigested(recorded, (it) => (values.has(it) ? values.get(it) : it));
}
