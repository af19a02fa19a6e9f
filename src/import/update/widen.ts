import { isDigest } from "./digests.js";
import { kindOf, spelledLike } from "./field-forms.js";
import { find, type Link } from "./links.js";
import { typeKeys } from "./merge-fields.js";
import { commentedLike, listOf, only, textsOf, type Tree, treeOf, without } from "./tree.js";

/**
 * Changes the new draft of a data file so that it accepts every value that the base did. The
 * present values do not show that a field is now required, or that a choice has gone for good.
 */
export function widenEntity(entity: Link): void {
  const { base, theirs } = entity;
  if (!base || !theirs) return;
  widenFields(entity);
  const key = textsOf(base.value["key"] ?? "id");
  const links = key.map((name) => find(entity.parts, "base", name));
  // A key that is a column and has gone cannot be kept. One that the server numbers can.
  if (links.some((it) => it && !it.theirs && !it.base?.value["auto"])) return;
  const fields = treeOf(theirs.value["fields"]);
  for (const link of entity.parts.filter((it) => !links.includes(it) && it.theirs?.value["auto"])) {
    if (link.theirs && link.base) setDraft(entity, link, without(link.theirs.value, ["auto"]));
    else link.status = "out";
  }
  for (const link of links) {
    if (!link?.base || link.theirs) continue;
    link.theirs = link.base;
    link.status = link.ours ? "kept" : "out";
    fields[link.base.name] = link.base.written;
  }
  const names = links.map((it) => it?.theirs?.name ?? "id");
  theirs.value["key"] = base.value["key"] && (names.length === 1 ? names[0] : names);
}

function widenFields(owner: Link): void {
  for (const link of owner.parts) {
    if (!link.base || !link.theirs) continue;
    setDraft(owner, link, widened(link.base.value, link.theirs.value));
    widenFields(link);
  }
}

function setDraft(owner: Link, { theirs }: Link, value: Tree): void {
  if (!theirs) return;
  theirs.value = value;
  const written = commentedLike(theirs.written, spelledLike("", value));
  treeOf(owner.theirs?.value["fields"])[theirs.name] = written;
}

/** For each type, the types whose values it also accepts. */
const narrowerTypes: Readonly<Record<string, readonly unknown[]>> = {
  number: ["integer"],
  decimal: ["integer", "number"],
};

function widened(base: Tree, theirs: Tree): Tree {
  const optional = base["optional"] ?? theirs["optional"];
  if (base["enum"] && kindOf(base) === kindOf(theirs)) {
    const known = listOf(base["enum"]).filter((it) => !isDigest(it));
    const choices = [...new Set([...known, ...listOf(theirs["enum"])].map(String))].sort();
    return { ...theirs, enum: choices, optional };
  }
  const type = String(base["type"]);
  const isAlike = !theirs["fields"] && theirs["type"] !== "json" && base["list"] === theirs["list"];
  const takesAll =
    type === "json" ||
    (isAlike &&
      (["string", "text"].includes(type) || narrowerTypes[type]?.includes(theirs["type"])));
  return takesAll && !theirs["auto"]
    ? { ...only(base, typeKeys), ...without(theirs, [...typeKeys, "fields"]), optional }
    : { ...theirs, optional };
}
