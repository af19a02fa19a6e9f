import { defaultLocation } from "../../model/tools/parameters.js";
import { fieldsIn, spelledLike } from "./field-forms.js";
import { type FieldSection, linkFields } from "./link-fields.js";
import {
  inEach,
  isIncluded,
  joinMatching,
  type Link,
  linkMembers,
  membersOf,
  type Versions,
} from "./links.js";
import { hasEdits, keep, type Merge, mergeFields } from "./merge-fields.js";
import { mergeItems, mergeOptions } from "./merge-options.js";
import { withRequestFixes } from "./released-requests.js";
import { edited, reportGone, reportOwn } from "./removals.js";
import { decideStatuses, nameNew } from "./statuses.js";
import {
  addsTo,
  entriesOf,
  isTree,
  keysOf,
  textOf,
  textsOf,
  type Tree,
  treeOf,
  without,
} from "./tree.js";

const sections = ["input", "output"] as const;

/** Identifies a request by its method and path, without the names of the path's variables. */
function requestOf(tool: Tree): string | undefined {
  return textOf(tool["http"])?.replace(/\{[^{}]*\}/g, "{}");
}

/** Merges the HTTP tools, which are known by their requests. `apis` has the user's names for those. */
export async function mergeRequests(
  tools: Versions<Tree>,
  apis: ReadonlyMap<unknown, string>,
  merge: Merge,
): Promise<Link[]> {
  if (entriesOf(tools.theirs).every(([, it]) => requestOf(treeOf(it)) === undefined)) return [];
  const links = linkMembers(
    inEach((version) =>
      membersOf(tools[version], (_, written) => {
        const tool = treeOf(written);
        const stored = requestOf(tool);
        const value =
          version === "ours" ? tool : { ...tool, api: apis.get(tool["api"]) ?? tool["api"] };
        return stored === undefined ? undefined : { stored, value };
      }),
    ),
  );
  // An operation that has moved keeps its id.
  joinMatching(links, ({ base }, { theirs }) => base?.name === theirs?.name);
  for (const link of links) link.label = (link.theirs ?? link.base)?.name ?? link.name;
  decideStatuses(links, { path: ["tools"], taken: keysOf(tools.ours) }, merge);
  for (const link of links.filter(({ status }) => status !== "out"))
    await mergeRequest(link, merge);
  return links;
}

/** Where the user has the body as one argument, its properties are that argument's parts. */
function withBodyLike(ours: Tree, tool: Tree): Tree {
  const whole = fieldsIn(ours["input"], "as").find(({ value }) => value["in"] === "wholeBody");
  const fields = fieldsIn(tool["input"], "as");
  const line = textOf(tool["http"]) ?? "";
  const parts = fields.filter(({ stored, value }) =>
    value["in"] === undefined
      ? defaultLocation(line.replace(/ .*/, "")) === "body" && !line.includes(`{${stored}}`)
      : value["in"] === "body",
  );
  if (!whole || parts.length === 0 || tool["contentType"] === "multipart/form-data") return tool;
  const inner = parts.map(({ name, value }) => [name, spelledLike("", without(value, ["in"]))]);
  const body = {
    optional: whole.value["optional"],
    in: "wholeBody",
    fields: Object.fromEntries(inner),
  };
  const rest = without(
    treeOf(tool["input"]),
    parts.map(({ name }) => name),
  );
  return { ...without(tool, ["optionalBody"]), input: { ...rest, [whole.name]: body } };
}

/** Without a field of the body, `output` leaves the whole reply in the result. */
function declaresBody(tool: Tree): boolean {
  return fieldsIn(tool["output"], "as").some(({ value }) => value["in"] !== "header");
}

async function mergeRequest(link: Link, merge: Merge): Promise<void> {
  if (link.ours && link.theirs) {
    for (const member of [link.base, link.theirs])
      if (member) member.value = withBodyLike(link.ours.value, member.value);
    if (!merge.hasBase) link.ours.value = withRequestFixes(link.ours.value, link.theirs.value);
  }
  const { base, ours, theirs, name } = link;
  const path = ["tools", name];
  if (link.status === "own") {
    if (!merge.hasBase) reportOwn(link, path, merge);
    return keep(link);
  }
  const fields: Tree = {};
  let isEdited = addsTo(without(ours?.value ?? {}, sections), base?.value);
  for (const section of sections) {
    if (
      section === "output" &&
      ours &&
      !declaresBody(ours.value) &&
      (!base || declaresBody(base.value))
    ) {
      fields[section] = ours.value[section];
      continue;
    }
    const at: FieldSection = { owner: link, path, section, key: "as" };
    const parts = await linkFields(at, merge);
    isEdited ||= parts.some((it) => it.ours && (!it.base || hasEdits(it, at, merge)));
    const merged = theirs ? mergeFields(parts, at, merge) : {};
    const wasEmpty = isTree(ours?.value[section]) && keysOf(ours?.value[section]).length === 0;
    fields[section] = keysOf(merged).length > 0 || wasEmpty ? merged : undefined;
  }
  if (!theirs)
    return reportGone(link, { path, noun: "tool", obstacle: isEdited ? edited : undefined }, merge);
  const trees = { base: (base ?? theirs).value, ours: ours?.value ?? {}, theirs: theirs.value };
  const value = ours
    ? mergeOptions(trees, path, merge, {
        input: () => fields["input"],
        output: () => fields["output"],
      })
    : { ...theirs.value, ...fields };
  link.merged = { ...theirs, name, value, written: value };
}

/** Merges the tool in which the model writes its own query. */
export function mergeQueryTool(tools: Versions<Tree>, merge: Merge): Link[] {
  const links = linkMembers(
    inEach((version) =>
      membersOf(tools[version], (_, written) =>
        treeOf(written)["explore"] ? { stored: "", value: treeOf(written) } : undefined,
      ),
    ),
  );
  for (const link of links) {
    const { base, ours, theirs } = link;
    // It reads every entity, so it is never added to a spec whose tools are restricted to roles.
    if (!ours) link.status = merge.hasBase && !base && !merge.hasRoles ? "new" : "out";
    else link.status = base && !theirs && !addsTo(ours.value, base.value) ? "gone" : "own";
  }
  nameNew(links, keysOf(tools.ours));
  for (const link of links.filter(isIncluded)) link.merged = link.ours ?? link.theirs;
  return links;
}

/** Returns the merged `toolsets`, with the user's names for the tools. */
export function mergeToolsets(
  sets: Versions<unknown>,
  tools: readonly Link[],
  merge: Merge,
): unknown {
  if (sets.ours === undefined && (sets.base !== undefined || !merge.hasBase)) return undefined;
  const inOurNames = (side: "base" | "theirs") => {
    const links = tools.filter((it) => (side === "base" ? it.ours : isIncluded(it)));
    const names = new Map(links.map((it) => [it[side]?.name, it.name]));
    const lists = entriesOf(sets[side]).map(
      ([set, all]) => [set, textsOf(all).flatMap((it) => names.get(it) ?? [])] as const,
    );
    return Object.fromEntries(lists.filter(([, all]) => all.length > 0));
  };
  const theirs = inOurNames("theirs");
  const isOld = (name: string) => !tools.some((it) => it.status === "new" && it.name === name);
  const assumed = entriesOf(theirs).map(([set, all]) => [set, textsOf(all).filter(isOld)]);
  const trees = {
    base: merge.hasBase ? inOurNames("base") : Object.fromEntries(assumed),
    ours: treeOf(sets.ours),
    theirs,
  };
  const rules = keysOf(trees.ours).map((set) => [
    set,
    (lists: Versions<unknown>) => {
      const merged = mergeItems(inEach((it) => textsOf(lists[it])));
      return merged.length > 0 ? merged : undefined;
    },
  ]);
  const merged = mergeOptions(trees, ["toolsets"], merge, Object.fromEntries(rules));
  return keysOf(merged).length > 0 ? merged : undefined;
}
