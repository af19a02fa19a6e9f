import { code } from "../../diagnostics/diagnostic.js";
import { joinList } from "../../runtime/text/wording.js";
import { isDotted } from "../../runtime/values/paths.js";
import { NameAllocator } from "../names.js";
import { matcherOf } from "../selection.js";
import type { Context } from "./context.js";
import type { Link } from "./links.js";

/** Where a group of links is. */
export interface Scope {
  /** The keys that lead to the group in the spec. */
  readonly path: readonly string[];
  /** Absent for entities and tools. */
  readonly owner?: Link;
  /** The names that the spec already uses there. */
  readonly taken: readonly string[];
}

const maxListed = 12;

/** Decides what becomes of each link, and names the new ones. */
export function decideStatuses(links: readonly Link[], scope: Scope, context: Context): void {
  const { owner, path } = scope;
  const isKnown = owner ? owner.status === "new" || owner.base !== undefined : context.hasBase;
  const withheld = new Map<string, Link[]>();
  for (const link of links) {
    const { base, ours, theirs } = link;
    const isAdded = theirs !== undefined && isAskedFor(link, scope, context);
    const wasRemoved = (base && owner?.status !== "new") || context.absent.includes(link.label);
    if (theirs) context.stillAbsent.delete(link.label);
    if (theirs && isAdded) delete link.suspectedOldName;
    if (ours) link.status = theirs ? "kept" : base ? "gone" : "own";
    else if (!theirs || owner?.status === "out") link.status = "out";
    else if (isAdded || wasRemoved) link.status = isAdded ? "new" : "out";
    else {
      const reason = isKnown ? reasonToWithhold(link, scope, context) : unknownHistory;
      link.status = reason === undefined ? "new" : "out";
      if (reason !== undefined) withheld.set(reason, [...(withheld.get(reason) ?? []), link]);
    }
    // What the user removed stays removed, even if the source loses it for a while.
    if (!ours && !theirs && owner?.status !== "out") context.stillAbsent.add(link.label);
  }
  for (const [reason, group] of withheld) {
    const labels = group.slice(0, maxListed).map(({ label }) => code(label));
    const rest = group.length > maxListed ? [`${group.length - maxListed} more`] : [];
    const all = owner ? `${owner.label}.*` : "*";
    context.findings.push({
      code: "not-imported",
      path,
      message: `${joinList([...labels, ...rest], "and")} ${group.length === 1 ? "is" : "are"} left out, because ${reason}`,
      hint:
        group.length === 1
          ? `to take it, run this again with ${code(`--add '${group[0]?.label}'`)}`
          : `to take one, run this again with \`--add\` and its name; ${code(`--add '${all}'`)} takes all`,
    });
  }
  nameNew(links, scope.taken);
}

const unknownHistory = "no earlier import is recorded that would tell what you removed on purpose";

function reasonToWithhold(
  link: Link,
  { owner, path }: Scope,
  context: Context,
): string | undefined {
  // Such a field of an entity is added as hidden instead. A tool's field cannot be hidden.
  if (link.suspectedOldName !== undefined && (!owner || path[0] === "tools"))
    return `${code(link.suspectedOldName)}, which you removed, may have been renamed`;
  if (owner) return undefined;
  const [pattern] = context.newlyUnmatched.exclude;
  if (pattern !== undefined)
    return `what ${code(`--exclude ${pattern}`)} matched is gone, and may have been renamed`;
  return context.hasRoles ? "only you can say which roles may use what is new" : undefined;
}

/** Only a pattern with a dot matches a field, so that `order*` does not bring back `orders.cost`. */
function isAskedFor({ label, theirs }: Link, { owner }: Scope, context: Context): boolean {
  const labels = [label, owner ? `${owner.name}.${theirs?.name}` : (theirs?.name ?? label)];
  const patterns = context.add.filter(
    (it) => (!owner || isDotted(it)) && labels.some(matcherOf(it)),
  );
  for (const pattern of patterns) context.matched.add(pattern);
  return patterns.length > 0;
}

/** A new link keeps the draft's name, unless the user has given that to something else. */
export function nameNew(links: readonly Link[], taken: readonly string[]): void {
  const used = new Set(taken.map((it) => it.toLowerCase()));
  const added = links.filter(({ status }) => status === "new");
  for (const link of added) link.name = link.theirs?.name ?? link.name;
  const names = new NameAllocator("field", { taken: [...used, ...added.map((it) => it.name)] });
  for (const link of added.filter(({ name }) => used.has(name.toLowerCase())))
    link.name = names.claim(link.name);
}
